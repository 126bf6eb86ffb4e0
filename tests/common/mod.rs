//! What the test programs share.
#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    env,
    ffi::{CStr, CString},
    path::{Path, PathBuf},
    process::{Command, Output},
};

use wolfgate::{ErrorKind, ffi::library::wolfgate_last_error};

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file under `../shared/data`. Tests that use one are `#[ignore]`d, and `.ci/run` runs them.
pub fn shared_data(path: &str) -> PathBuf {
    let path = project("../shared/data").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn c(text: impl AsRef<Path>) -> CString {
    CString::new(text.as_ref().to_str().unwrap()).unwrap()
}

pub fn last_error() -> String {
    // SAFETY: the library never returns NULL here.
    unsafe { CStr::from_ptr(wolfgate_last_error()) }.to_str().unwrap().to_owned()
}

#[track_caller]
pub fn ok(status: i32) {
    assert_eq!(status, 0, "{}", last_error());
}

/// Asserts a status, and that the message names the cause.
#[track_caller]
pub fn fails(status: i32, kind: ErrorKind, cause: &str) {
    let message = last_error();
    assert_eq!(status, kind as i32, "expected {kind:?}: {message}");
    assert!(message.contains(cause), "`{message}` does not mention `{cause}`");
}

/// The standard output of a program that must succeed and print no errors.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8_lossy(&stderr));
    assert!(status.success() && stderr.is_empty(), "{command:?}: {status}\n{stdout}\n{stderr}");
    stdout
}

/// The folder of the shared library that was built for these tests.
pub fn library_folder() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// Compiles a C file of the project into `folder`, against the real shared library, and gives the
/// command that runs it there. `CC` names another compiler, and `WOLFGATE_C_RUNNER` a program to
/// run it under, such as valgrind or qemu.
pub fn c_program(source: &str, folder: &Path) -> Command {
    let program = folder.join(Path::new(source).file_stem().unwrap());
    stdout(
        Command::new(env::var("CC").unwrap_or("cc".into()))
            .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-g", "-O1", "-I", env!("OUT_DIR")])
            .arg(project(source))
            .arg("-L")
            .arg(library_folder())
            .args(["-lwolfgate", "-lm", "-pthread", "-o"])
            .arg(&program),
    );
    let runner = env::var("WOLFGATE_C_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(PathBuf::from).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder).env("LD_LIBRARY_PATH", library_folder());
    command
}

#[cfg(feature = "cli")]
pub fn wolfgate() -> Command {
    Command::new(env!("CARGO_BIN_EXE_wolfgate"))
}
