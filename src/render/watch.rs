//! Keeping watch on the window's device, which egui draws on too.

use std::sync::{Arc, Mutex, PoisonError};

use super::failures::{check_not_lost, explained};
use crate::error::{Error, Result};

/// Keeps the errors that no scope catches, on which wgpu would panic. Clones share them.
#[derive(Clone)]
pub(crate) struct DeviceWatch {
    device: wgpu::Device,
    first_error: Arc<Mutex<Option<Error>>>,
}

impl DeviceWatch {
    /// It sets the device's error handler, so the device must be our own.
    pub fn over(device: &wgpu::Device) -> Self {
        let first_error = Arc::new(Mutex::new(None));
        let kept = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |cause: wgpu::Error| {
            let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
            kept.get_or_insert_with(|| explained(cause));
        }));
        Self {
            device: device.clone(),
            first_error,
        }
    }

    /// Fails if the device is lost, and so will never draw again.
    pub fn check_not_lost(&self) -> Result<()> {
        check_not_lost(&self.device)
    }

    /// The first error since the last call. The device outlives these.
    pub fn take_error(&self) -> Option<Error> {
        let kept = self.first_error.lock();
        kept.unwrap_or_else(PoisonError::into_inner).take()
    }
}
