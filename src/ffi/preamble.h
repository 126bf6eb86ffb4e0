// wolfgate: biometric verification with a threshold set for each probe.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// This header is the reference manual. It is generated from src/ffi: edit the comments there.
// These rules hold for every function unless its own comment says otherwise.
//
// Failures   A function that can fail returns WOLFGATE_OK or a WOLFGATE_ERROR_* value, and
//            wolfgate_last_error() names the cause. A failed call changes nothing, sets `accepted`
//            to 0 and sets a handle that it would have returned to NULL. A denial is not a failure.
//            Any function can fail with NULL_ARGUMENT, BAD_ARGUMENT (which covers a handle of the
//            wrong type and a `size` that is too small), OUT_OF_MEMORY or INTERNAL, and any that
//            takes a file's handle with BUSY, IO, DAMAGED or FILE_REPLACED. Each lists the rest.
// Ownership  Inputs are copied or used only during the call. You own each handle that you are
//            given and release it once; releasing NULL does nothing. Pointers must not be NULL,
//            except that an array of no items may be.
// Threads    Any number of threads may use one handle at once. The exceptions are a policy's
//            setters and releasing a handle: nothing else may be using it then. The library starts
//            no thread unless asked, and prints nothing.
// Processes  Several may share a file on a local disk. Handles work in a child after fork(), if no
//            other thread was inside the library at that moment. Do not open() the files yourself
//            while you hold a handle: closing any descriptor drops the process's locks.
// Text       Strings and paths are UTF-8, on Windows too.
// Structs    One that starts with `size` can grow. Start from its WOLFGATE_*_INIT macro: the library
//            reads and writes only the fields that fit, so old programs work with new libraries.
