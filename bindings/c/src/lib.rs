//! The C interface. Its doc comments are those of `include/tetskin.h`.
//!
//! All that is unsafe here is in following the caller's pointers, which `pointers` does. Handles are only keys.

mod bodies;
mod events;
mod items;
mod pointers;
mod pool;
mod registry;
mod scenes;
mod skins;
mod status;
mod tools;

use std::ffi::c_char;

/// Goes up when the interface gains something. Nothing is ever taken out or changed.
pub const TETSKIN_INTERFACE_VERSION: u32 = 1;

/// The library's version, such as "0.1.0". It is lent for good.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The TETSKIN_INTERFACE_VERSION of the library that is linked, which must be at least your header's.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_interface_version() -> u32 {
    TETSKIN_INTERFACE_VERSION
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_header_is_current() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_root_or_default(folder);
        let builder = cbindgen::Builder::new()
            .with_config(config)
            .with_src(folder.join("src/lib.rs"));
        let was_stale = builder
            .generate()
            .unwrap()
            .write_to_file(folder.join("include/tetskin.h"));
        assert!(
            !was_stale,
            "include/tetskin.h was out of date, and has been written again"
        );
    }
}
