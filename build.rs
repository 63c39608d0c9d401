//! Sets `cfg(samples)` when `TETSKIN_SAMPLES` is set, so that the tests that need those files are not ignored.

fn main() {
    println!("cargo::rerun-if-env-changed=TETSKIN_SAMPLES");
    println!("cargo::rustc-check-cfg=cfg(samples)");
    if std::env::var_os("TETSKIN_SAMPLES").is_some() {
        println!("cargo::rustc-cfg=samples");
    }
}
