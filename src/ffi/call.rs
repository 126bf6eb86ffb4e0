//! What every C function shares: checked pointers, tagged handles, growing structs, caught panics.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, CString},
    panic::{self, AssertUnwindSafe},
    path::Path,
    ptr,
};

use bytemuck::Zeroable;
use libc::c_char;

use super::{WOLFGATE_OK, wolfgate_status};
use crate::{Error, ErrorKind, Result, fail};

thread_local! {
    pub(super) static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of a C function: an error or a panic becomes a status and this thread's message.
pub(super) fn call(body: impl FnOnce() -> Result<()>) -> wolfgate_status {
    silence_our_panics();
    let outer = IN_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(ErrorKind::Internal, format!("internal fault: {}", cause.unwrap_or("unknown"))))
    });
    IN_CALL.set(outer);
    let message = outcome.as_ref().err().map(|error| c_string(&error.to_string()));
    // This fails only in a thread's exit handlers, where nobody can ask for the message any more.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    outcome.map_or_else(|error| error.kind() as wolfgate_status, |()| WOLFGATE_OK)
}

fn silence_our_panics() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IN_CALL.get() {
                report(panic);
            }
        }));
    });
}

/// Text for C, with any NUL spelt out.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn check<T>(pointer: *const T, name: &str) -> Result<()> {
    if pointer.is_null() {
        fail!(NullArgument, "`{name}` is NULL");
    }
    if !pointer.is_aligned() {
        fail!(BadArgument, "`{name}` is not aligned for its type");
    }
    Ok(())
}

fn check_array<T>(start: *const T, count: usize, name: &str) -> Result<()> {
    check(start, name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        fail!(Limit, "`{name}` cannot hold {count} items");
    }
    Ok(())
}

// Each function below is unsafe for one reason: a pointer that is not NULL must be valid for its
// type, and for the stated count, until the C call returns. The header asks that of every caller.

/// A required input.
pub(super) unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, name)?;
    // SAFETY: not NULL, aligned, and valid by the caller's word.
    Ok(unsafe { &*pointer })
}

/// A required output of fixed layout, set to `blank` at once so that a failure leaves no stale value.
pub(super) unsafe fn output<'a, T>(pointer: *mut T, blank: T, name: &str) -> Result<&'a mut T> {
    check(pointer, name)?;
    // SAFETY: not NULL, aligned, valid by the caller's word, and initialised before it is borrowed.
    unsafe {
        pointer.write(blank);
        Ok(&mut *pointer)
    }
}

/// An input array, which may be NULL if it is empty.
pub(super) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(start, count, name)?;
    // SAFETY: not NULL, aligned, and `count` long by the caller's word.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// Copies `items` into a caller's array of `capacity`, or fails and writes nothing.
pub(super) unsafe fn fill<T: Copy>(start: *mut T, capacity: usize, items: &[T], name: &str) -> Result<()> {
    if capacity < items.len() {
        fail!(BufferTooSmall, "`{name}` has room for {capacity}, and {} are needed", items.len());
    }
    if !items.is_empty() {
        check(start, name)?;
        // SAFETY: not NULL, aligned, and long enough by the caller's word.
        unsafe { ptr::copy_nonoverlapping(items.as_ptr(), start, items.len()) };
    }
    Ok(())
}

/// A required string.
pub(super) unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a str> {
    check(start, name)?;
    // SAFETY: not NULL, and terminated by the caller's word.
    let bytes = unsafe { CStr::from_ptr(start) };
    bytes.to_str().map_err(|_| Error::new(ErrorKind::NotUtf8, format!("`{name}` is not UTF-8")))
}

/// A string that may be NULL.
pub(super) unsafe fn optional_text<'a>(start: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the caller's word, passed on.
    (!start.is_null()).then(|| unsafe { text(start, name) }).transpose()
}

/// A required path.
pub(super) unsafe fn file_path<'a>(start: *const c_char, name: &str) -> Result<&'a Path> {
    // SAFETY: the caller's word, passed on.
    match unsafe { text(start, name) }? {
        "" => fail!(BadArgument, "`{name}` is empty"),
        path => Ok(Path::new(path)),
    }
}

/// An opaque type that C holds by pointer.
pub(super) trait Handle: Sized {
    /// Stored before the value, so that a handle of another type is refused.
    const TAG: [u8; 8];
}

#[repr(C)]
struct Tagged<T> {
    tag: [u8; 8],
    value: T,
}

/// Gives a value to C.
pub(super) fn new_handle<T: Handle>(value: T) -> *mut T {
    Box::into_raw(Box::new(Tagged { tag: T::TAG, value })).cast()
}

unsafe fn tagged<T: Handle>(pointer: *const T, name: &str) -> Result<*mut Tagged<T>> {
    check(pointer, name)?;
    // SAFETY: every handle, of whatever type, starts with a tag.
    if unsafe { pointer.cast::<[u8; 8]>().read() } != T::TAG {
        fail!(BadArgument, "`{name}` is not a handle of the right type");
    }
    Ok(pointer.cast_mut().cast())
}

/// Borrows a handle.
pub(super) unsafe fn handle<'a, T: Handle>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the tag shows that `new_handle` made it for this type.
    unsafe { Ok(&(*tagged(pointer, name)?).value) }
}

/// Borrows a handle that no other thread is using.
pub(super) unsafe fn handle_mut<'a, T: Handle>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the tag shows that `new_handle` made it for this type.
    unsafe { Ok(&mut (*tagged(pointer, name)?).value) }
}

/// Releases a handle. The last error stays, so a caller can clean up first and report it after.
pub(super) unsafe fn free_handle<T: Handle>(pointer: *mut T) {
    // SAFETY: the tag shows that `new_handle` boxed it, and C gives it back once.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| unsafe {
        if let Ok(boxed) = tagged(pointer, "handle") {
            (&raw mut (*boxed).tag).write_volatile([0; 8]);
            drop(Box::from_raw(boxed));
        }
    }));
}

/// A `#[repr(C)]` struct whose first field is `size: u32`, and that later versions may lengthen.
pub(super) trait Growing: Zeroable + Copy {
    /// The least size that a caller may state.
    const LEAST: usize;
}

unsafe fn stated_size<T: Growing>(pointer: *const T, name: &str) -> Result<usize> {
    check(pointer, name)?;
    // SAFETY: every version of the struct starts with its size.
    match unsafe { pointer.cast::<u32>().read() } as usize {
        size if (T::LEAST..=4096).contains(&size) => Ok(size),
        size => fail!(BadArgument, "`{name}->size` is {size}: set it with the struct's _INIT macro"),
    }
}

/// Copies a growing input. Fields that the caller's version lacks are zero.
pub(super) unsafe fn growing_input<T: Growing>(pointer: *const T, name: &str) -> Result<T> {
    let mut value = T::zeroed();
    // SAFETY: the copy fits both structs, whose fields are integers, floats and pointers.
    unsafe {
        let size = stated_size(pointer, name)?.min(size_of::<T>());
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut value).cast(), size);
    }
    Ok(value)
}

/// A growing output, cleared as soon as it is seen.
pub(super) struct GrowingOutput<T> {
    start: *mut T,
    size: usize,
}

impl<T: Growing> GrowingOutput<T> {
    pub(super) unsafe fn new(start: *mut T, name: &str) -> Result<Self> {
        // SAFETY: the caller's word, passed on.
        let size = unsafe { stated_size(start, name) }?.min(size_of::<T>());
        let output = Self { start, size };
        output.write(T::zeroed());
        Ok(output)
    }

    /// Writes the fields that fit, and leaves `size` as the caller set it.
    pub(super) fn write(&self, value: T) {
        const KEPT: usize = size_of::<u32>();
        // SAFETY: `new` checked that `size` bytes fit both structs.
        unsafe {
            let (from, to) = ((&raw const value).cast::<u8>(), self.start.cast::<u8>());
            ptr::copy_nonoverlapping(from.add(KEPT), to.add(KEPT), self.size - KEPT);
        }
    }
}
