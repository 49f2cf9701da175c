//! The list of devices, which all instances in a process share.

use super::connection::{BUILD_TIMEOUT, Connection};
use super::helper::Helper;
use crate::ipc::Request;
use crate::list::DeviceList;
use parking_lot::Mutex;
use sinebank_bank::DeviceError;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// However many instances miss their device, the drivers are asked no more often than this.
const LIST_FRESH_FOR: Duration = Duration::from_secs(1);

enum Listing {
    NotAsked,
    Asking(Connection),
    Known(Arc<DeviceList>, Instant),
}

static LISTING: Mutex<Listing> = Mutex::new(Listing::NotAsked);

/// Does not wait for the drivers. The first call has the helper make the list.
pub fn device_list_if_ready() -> Option<Arc<DeviceList>> {
    let mut listing = LISTING.lock();
    let answer = match &mut *listing {
        Listing::Known(list, _) => return Some(list.clone()),
        Listing::Asking(connection) if connection.is_answered() => connection.receive(),
        Listing::Asking(_) => return None,
        Listing::NotAsked => match ask() {
            Ok(connection) => {
                *listing = Listing::Asking(connection);
                return None;
            }
            Err(error) => Err(error),
        },
    };
    let mut list = answer.unwrap_or_else(|problem| DeviceList {
        problems: vec![problem],
        ..DeviceList::default()
    });
    // No index of the helper's is trusted.
    for (index, device) in list.devices.iter_mut().enumerate() {
        device.index = index;
    }
    let list = Arc::new(list);
    *listing = Listing::Known(list.clone(), Instant::now());
    Some(list)
}

/// Has the list made anew when it is next wanted.
pub fn refresh_device_list() {
    let mut listing = LISTING.lock();
    if matches!(&*listing, Listing::Known(_, made) if made.elapsed() > LIST_FRESH_FOR) {
        *listing = Listing::NotAsked;
        Helper::renew_when_idle();
    }
}

pub(super) fn cancel_listing() {
    let mut listing = LISTING.lock();
    if matches!(*listing, Listing::Asking(_)) {
        *listing = Listing::NotAsked;
    }
}

fn ask() -> Result<Connection, DeviceError> {
    let mut connection = Connection::open(|| true)?;
    connection.send(&Request::List, BUILD_TIMEOUT)?;
    Ok(connection)
}
