//! Keeps the hub small. glibc's allocator keeps what was freed, in a pool for each thread, unless
//! it is told otherwise.

/// Makes all threads share one pool, and is called before there is a second. The hub's other
/// threads mostly wait. What a turn has freed is kept for the next, until [`trim`].
pub fn use_one_arena() {
    // SAFETY: they take no pointer, and only set limits.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20)
    };
}

/// Gives what is free back to the system.
pub fn trim() {
    // SAFETY: it takes no pointer, and releases only what is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}
