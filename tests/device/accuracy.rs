use sinebank::internal::bank::*;
#[test]
fn quick() {
    for set in InstructionSet::available() {
        for (channels, span, bins, voices, layers) in [
            (2, 512, 2560, 1, 3),
            (2, 512, 2560, 1, 6),
            (2, 512, 2560, 8, 3),
            (2, 512, 2560, 16, 6),
            (1, 470, 1, 1, 1),
            (3, 16, 77, 2, 2),
            (2, 16384, 3, 1, 1),
        ] {
            let load = Load {
                channels,
                span_samples: span,
                bins,
                voices,
                layers,
            };
            let (mut layout, frame) = (load.layout(), load.frame(1));
            if bins < 100 {
                layout.fades[0].fill(1.0);
            }
            let mut e = CpuEngine::with_instructions(&layout, set);
            let mut s = vec![0.0; channels * span];
            let mut x = vec![0.0; channels * span];
            render_exactly(&layout, &frame, &mut x);
            let t = (0..200)
                .map(|_| {
                    let t = std::time::Instant::now();
                    e.render(&frame, &mut s);
                    t.elapsed()
                })
                .min();
            println!("{} {load:?} {:.1} {t:?}", set.name(), error_db(&s, &x));
        }
    }
}
