//! The program, as someone at a terminal sees it.

use crate::cli::{call, folder_with};
use crate::common::*;

#[test]
fn it_gives_its_version_examples_and_completions() {
    let said =
        |arguments: &str| String::from_utf8(call(&folder_with(&[]), arguments).stdout).unwrap();
    assert_eq!(
        said("--version").trim(),
        concat!("tetskin ", env!("CARGO_PKG_VERSION"))
    );
    for command in [
        "info",
        "run",
        "tetrahedralize",
        "bake",
        "export",
        "import-uvs",
        "completions",
    ] {
        assert_mentions(
            said(&format!("{command} --help")),
            &[&format!("Examples:\n  tetskin {command} ")],
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(
            said(&format!("completions {shell}")),
            &["tetrahedralize", "wedge-uvs"],
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_old_files_and_nothing_else() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::{fs, thread, time};

    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let folder = folder_with(&[("a.pvd", "old")]);
        let files = || fs::read_dir(folder.path()).unwrap().count();
        let arguments = ["run", "cube", "--frames", "90000", "--export", "a.pvd"];
        let mut child = crate::cli::tetskin(folder.path())
            .args(arguments)
            .spawn()
            .unwrap();
        while files() < 5 {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(time::Duration::from_millis(5));
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(files(), 1);
        assert_eq!(
            fs::read_to_string(folder.path().join("a.pvd")).unwrap(),
            "old"
        );
    }
}
