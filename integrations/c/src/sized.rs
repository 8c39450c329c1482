//! Structs that later versions may extend. The caller states the size of its own version.

use crate::guard::guard;
use crate::pointers::{argument, check, slice, slice_mut};
use crate::status::{BASRELIEF_ERROR_UNSUPPORTED, BasreliefStatus, Failure, Result};

/// A larger size is assumed to come from uninitialised memory.
const LARGEST: usize = 4096;

/// # Safety
/// The type is `repr(C)`, and any bytes make a valid value of it.
pub(crate) unsafe trait Growing: Copy {
    /// The struct's name in error messages.
    const NAME: &'static str;
    /// The struct's size in the first version. Override this when the struct first grows.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// # Safety
/// Its first field is `struct_size: usize`.
pub(crate) unsafe trait Input: Growing {
    const DEFAULT: Self;
}

fn check_size<T: Growing>(size: usize) -> Result {
    // A size that is not a multiple of the alignment could end inside a pointer.
    if (T::FIRST_SIZE..=LARGEST).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(());
    }
    let remedy: &str = "give `sizeof` the struct, and fill one that you pass in with its init function first";
    Err(argument(T::NAME, format!("its size is given as {size}"), remedy))
}

unsafe fn stated_size<T: Input>(name: &str, given: *const T) -> Result<usize> {
    check(name, given, 1)?;
    // SAFETY: every version starts with its size.
    let size: usize = unsafe { given.cast::<usize>().read() };
    check_size::<T>(size).map(|()| size)
}

/// Reads the caller's struct. Fields that the caller's version lacks take their defaults. Fields that the library's
/// version lacks must be 0.
pub(crate) unsafe fn read<T: Input>(given: *const T) -> Result<T> {
    // SAFETY: the caller meets the same requirements.
    let size: usize = unsafe { stated_size(T::NAME, given)? };
    let (mut value, known): (T, usize) = (T::DEFAULT, size.min(size_of::<T>()));
    // SAFETY: the caller's struct has `size` bytes, `value` has `known` or more, and any bytes make a valid `T`.
    let later: &[u8] = unsafe {
        given.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), known);
        slice(T::NAME, given.cast::<u8>().add(known), size - known)?
    };
    if later.iter().any(|&byte| byte != 0) {
        let cause: &str = "it sets a field that this version of the library lacks";
        return Err(Failure::new(
            BASRELIEF_ERROR_UNSUPPORTED,
            T::NAME,
            cause,
            "use the library that matches the header",
        ));
    }
    Ok(value)
}

/// As [`read`], with NULL for the defaults.
pub(crate) unsafe fn read_or_default<T: Input>(given: *const T) -> Result<T> {
    // SAFETY: the caller meets the same requirements.
    if given.is_null() { Ok(T::DEFAULT) } else { unsafe { read(given) } }
}

/// As [`read`], for an element of an array. The stride is the caller's struct size, which every element must state.
pub(crate) unsafe fn read_element<T: Input>(name: &str, first: *const T, index: usize) -> Result<T> {
    // SAFETY: the caller vouches that the array has this element.
    unsafe {
        let stride: usize = stated_size(name, first)?;
        let given: *const T = first.byte_add(index * stride);
        match stated_size(name, given)? {
            size if size == stride => read(given),
            size => {
                let cause: String = format!("its size is given as {size}, and the first one's as {stride}");
                Err(argument(T::NAME, cause, "give each init function `sizeof` one element"))
            }
        }
    }
}

/// Writes as much of `value` as `size` bytes hold, and zeros after it.
pub(crate) unsafe fn write<T: Growing>(value: T, out: *mut T, size: usize) -> Result {
    check(T::NAME, out, 1)?;
    check_size::<T>(size)?;
    // SAFETY: the caller's struct has `size` bytes, and no more of `value` is read than it has.
    unsafe {
        slice_mut(T::NAME, out.cast::<u8>(), size)?.fill(0);
        out.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
    }
    Ok(())
}

/// The body of every init function.
pub(crate) unsafe fn init<T: Input>(out: *mut T, size: usize) -> BasreliefStatus {
    // SAFETY: the caller meets the same requirements.
    unsafe { init_as(T::DEFAULT, out, size) }
}

/// As [`init`], with other defaults.
pub(crate) unsafe fn init_as<T: Input>(value: T, out: *mut T, size: usize) -> BasreliefStatus {
    // SAFETY: the caller's struct has `size` bytes, and starts with its size.
    guard(|| unsafe { write(value, out, size).map(|()| out.cast::<usize>().write(size)) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::BASRELIEF_OK;

    /// A struct that had two fields at first, and has gained a third.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown([usize; 3]);

    // SAFETY: it holds only integers.
    unsafe impl Growing for Grown {
        const NAME: &'static str = "grown";
        const FIRST_SIZE: usize = size_of::<[usize; 2]>();
    }

    // SAFETY: its first word is its size.
    unsafe impl Input for Grown {
        const DEFAULT: Self = Self([0, 7, 8]);
    }

    const WORD: usize = size_of::<usize>();

    #[test]
    fn an_older_program_gets_the_defaults_of_newer_fields() {
        let mut memory: [usize; 3] = [99; 3];
        // SAFETY: the array is longer than the size given.
        unsafe {
            assert_eq!(init::<Grown>(memory.as_mut_ptr().cast(), 2 * WORD), BASRELIEF_OK);
            assert_eq!(memory, [2 * WORD, 7, 99]);
            memory[1] = 5;
            assert_eq!(read::<Grown>(memory.as_ptr().cast()).unwrap(), Grown([2 * WORD, 5, 8]));
        }
    }

    #[test]
    fn a_newer_program_runs_until_it_sets_a_newer_field() {
        let mut memory: [usize; 4] = [99; 4];
        // SAFETY: the array has the size given.
        unsafe {
            assert_eq!(init::<Grown>(memory.as_mut_ptr().cast(), 4 * WORD), BASRELIEF_OK);
            assert_eq!(read::<Grown>(memory.as_ptr().cast()).unwrap(), Grown([4 * WORD, 7, 8]));
            memory[3] = 1;
            assert_eq!(guard(|| read::<Grown>(memory.as_ptr().cast()).map(drop)), BASRELIEF_ERROR_UNSUPPORTED);
        }
    }
}
