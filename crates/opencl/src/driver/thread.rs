//! The helper's threads.

/// Some drivers run their compiler on the caller's stack.
const STACK_BYTES: usize = 8 << 20;

pub fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    builder.name("sinebank-stream".into()).spawn(work).map(drop)
}
