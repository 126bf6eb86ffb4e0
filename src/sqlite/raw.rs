//! The three things that SQLite offers and rusqlite does not wrap.
#![allow(unsafe_code)]

use std::{ffi::c_void, ptr};

use once_cell::sync::OnceCell;
use rusqlite::{Connection, ffi};

use crate::{Result, fail, wipe::wipe};

/// Reads the file through SQLite's own descriptor: closing one of ours would drop its locks.
/// Returns whether the file reached the end of the buffer, which is zeros from where it did not.
pub fn read_at(connection: &Connection, offset: u64, buffer: &mut [u8]) -> Result<bool> {
    let mut file: *mut ffi::sqlite3_file = ptr::null_mut();
    // SAFETY: the connection is open and ours alone, and owns the file object that it returns here.
    // The buffer is as long as the read.
    let status = unsafe {
        control(connection, ffi::SQLITE_FCNTL_FILE_POINTER, &mut file);
        let read = file.as_ref().and_then(|file| file.pMethods.as_ref()?.xRead);
        read.map(|read| read(file, buffer.as_mut_ptr().cast(), buffer.len() as i32, offset as i64))
    };
    match status {
        Some(ffi::SQLITE_OK) => Ok(true),
        Some(ffi::SQLITE_IOERR_SHORT_READ) => Ok(false),
        _ => fail!(Io, "the file cannot be read at byte {offset}"),
    }
}

/// Whether the path no longer leads to the open file.
pub fn has_moved(connection: &Connection) -> bool {
    let mut moved = 0;
    // SAFETY: this operation writes one int.
    unsafe { control(connection, ffi::SQLITE_FCNTL_HAS_MOVED, &mut moved) };
    moved != 0
}

/// # Safety
/// `answer` must have the type that the operation writes.
unsafe fn control<T>(connection: &Connection, operation: i32, answer: &mut T) {
    // SAFETY: the handle is live while the connection is borrowed; the caller vouches for `answer`.
    unsafe { ffi::sqlite3_file_control(connection.handle(), ptr::null(), operation, ptr::from_mut(answer).cast()) };
}

struct Allocator {
    allocate: unsafe extern "C" fn(i32) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    size: unsafe extern "C" fn(*mut c_void) -> i32,
}

static INNER: OnceCell<Option<Allocator>> = OnceCell::new();

/// Makes SQLite wipe what it frees, since templates pass through its page cache. SQLite refuses
/// once it is in use, which only a Rust program that shares our copy of it can bring about.
pub fn wipe_freed_memory() {
    // SAFETY: both operations take a pointer to this struct, for which all zeros is valid. The cell
    // keeps our other threads out of SQLite until it is configured.
    INNER.get_or_init(|| unsafe {
        let mut methods: ffi::sqlite3_mem_methods = std::mem::zeroed();
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_GETMALLOC, &raw mut methods);
        let inner = Allocator { allocate: methods.xMalloc?, free: methods.xFree?, size: methods.xSize? };
        methods.xFree = Some(free);
        methods.xRealloc = Some(reallocate);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods);
        Some(inner)
    });
}

unsafe extern "C" fn free(block: *mut c_void) {
    let Some(inner) = INNER.wait() else { return };
    // SAFETY: SQLite passes a live block from the inner allocator, which knows its size.
    unsafe {
        wipe(std::slice::from_raw_parts_mut(block.cast::<std::mem::MaybeUninit<u8>>(), (inner.size)(block) as usize));
        (inner.free)(block);
    }
}

unsafe extern "C" fn reallocate(old: *mut c_void, size: i32) -> *mut c_void {
    let Some(inner) = INNER.wait() else { return ptr::null_mut() };
    // SAFETY: SQLite passes a live block and a positive size, and the copy fits both blocks.
    unsafe {
        let new = (inner.allocate)(size);
        if !new.is_null() {
            ptr::copy_nonoverlapping(old.cast::<u8>(), new.cast(), (inner.size)(old).min(size) as usize);
            free(old);
        }
        new
    }
}
