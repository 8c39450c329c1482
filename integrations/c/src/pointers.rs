//! Converts the caller's pointers and indices to references, with every possible check.

use crate::status::{BASRELIEF_ERROR_ARGUMENT, BASRELIEF_ERROR_CAPACITY, Failure, Result};

pub(crate) fn argument(name: &str, cause: impl std::fmt::Display, remedy: &str) -> Failure {
    Failure::new(BASRELIEF_ERROR_ARGUMENT, name, cause, remedy)
}

pub(crate) fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| argument(name, "it is NULL", "give a valid pointer"))
}

pub(crate) fn check_index(name: &str, index: usize, count: usize) -> Result {
    if index < count { Ok(()) } else { Err(argument(name, format!("{index} is not below {count}"), "count from 0")) }
}

pub(crate) fn element<'a, T>(name: &str, list: &'a [T], index: usize) -> Result<&'a T> {
    check_index(name, index, list.len()).map(|()| &list[index])
}

pub(crate) fn check_room(name: &str, capacity: usize, needed: usize) -> Result {
    if capacity < needed {
        let cause: String = format!("it is {capacity}, and {needed} are needed");
        return Err(Failure::new(BASRELIEF_ERROR_CAPACITY, name, cause, "size the arrays by the counts in the info"));
    }
    Ok(())
}

pub(crate) fn check<T>(name: &str, first: *const T, count: usize) -> Result {
    required(name, (!first.is_null()).then_some(()))?;
    if !first.is_aligned() {
        return Err(argument(name, "it is misaligned", "align it as its type needs"));
    }
    if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(argument(name, format!("no memory holds {count} elements"), "give the true count"));
    }
    Ok(())
}

/// An empty array may be NULL. Any other `first` must be NULL or point to `count` elements.
pub(crate) unsafe fn slice<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(name, first, count)?;
    // SAFETY: it is aligned and not NULL, and the caller vouches for its length.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// As [`slice`], with NULL for an array that is left out.
pub(crate) unsafe fn optional_slice<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    // SAFETY: the caller meets the same requirements.
    unsafe { slice(name, first, if first.is_null() { 0 } else { count }) }
}

/// One value, or NULL for none.
pub(crate) unsafe fn optional<T: Copy>(name: &str, value: *const T) -> Result<Option<T>> {
    // SAFETY: the caller meets the same requirements.
    Ok(unsafe { optional_slice(name, value, 1)? }.first().copied())
}

/// As [`slice`]. Nothing else may refer to the elements.
pub(crate) unsafe fn slice_mut<'a, T>(name: &str, first: *mut T, count: usize) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(name, first, count)?;
    // SAFETY: it is aligned and not NULL, and the caller vouches for its length and that it is not shared.
    Ok(unsafe { std::slice::from_raw_parts_mut(first, count) })
}
