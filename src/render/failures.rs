//! The adapter's failures as errors of ours, with no handler or callback on the device.

use std::fmt::Display;

use wgpu::ErrorFilter;

use crate::error::{Error, ErrorKind, Result};

/// An error of the graphics kind.
pub(super) fn failure(cause: impl Display) -> Error {
    Error::new(ErrorKind::Graphics, cause)
}

/// One of wgpu's errors as one of ours.
pub(super) fn explained(cause: wgpu::Error) -> Error {
    let error = match cause {
        wgpu::Error::OutOfMemory { .. } => failure(
            "the graphics adapter is out of memory; draw a smaller picture, or use smaller textures",
        ),
        _ => failure(format_args!("the graphics adapter failed: {cause}")),
    };
    error.caused_by(cause)
}

/// Turns wgpu's errors during `work`, which would panic, into ours.
pub(super) fn catch_errors<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    // Either of the last two leaves an invalid object, whose use is then the first.
    let scopes = [
        ErrorFilter::Validation,
        ErrorFilter::Internal,
        ErrorFilter::OutOfMemory,
    ]
    .map(|kind| device.push_error_scope(kind));
    let result = work();
    // Every scope must be popped, innermost first, even after one has given an error.
    let errors: Vec<_> = scopes
        .into_iter()
        .rev()
        .filter_map(|scope| pollster::block_on(scope.pop()))
        .collect();
    match errors.into_iter().next() {
        Some(cause) => Err(explained(cause)),
        None => result,
    }
}

/// Fails if the device is lost.
///
/// wgpu tells of a loss only through the device's one callback, which is its owner's to set. But a
/// lost device makes nothing that can be used, and reports no error for it, so a tiny buffer shows it.
pub(super) fn check_not_lost(device: &wgpu::Device) -> Result<()> {
    catch_errors(device, || {
        let probe = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: wgpu::MAP_ALIGNMENT,
            usage: wgpu::BufferUsages::MAP_WRITE,
            mapped_at_creation: true,
        });
        probe.get_mapped_range(..).map(drop).map_err(|_| {
            failure(
                "the graphics device was lost, as happens when its driver is reset or runs out of memory",
            )
        })
    })
}
