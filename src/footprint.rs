//! Keeps the hub small. glibc's allocator keeps what was freed, in a pool for each thread, unless it is told otherwise.

/// Called before there is a second thread. The hub's other threads mostly wait, so they can share a pool.
/// What a turn has freed is kept for the next, until [`trim`].
pub fn share() {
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

/// Lets go of the program's own read-only pages. Those that only the start needed are never read again.
pub fn shed_start_up() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" fn shed(program: *mut libc::dl_phdr_info, _: usize, _: *mut libc::c_void) -> libc::c_int {
            // SAFETY: the loader describes mapped segments, and one that is never written is read from its file again.
            unsafe {
                let (program, page) = (&*program, libc::sysconf(libc::_SC_PAGESIZE) as usize);
                let segments = std::slice::from_raw_parts(program.dlpi_phdr, program.dlpi_phnum.into());
                for segment in segments
                    .iter()
                    .filter(|segment| segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0)
                {
                    let start = (program.dlpi_addr + segment.p_vaddr) as usize;
                    let (first, end) =
                        (start.next_multiple_of(page), (start + segment.p_filesz as usize) / page * page);
                    libc::madvise(first as *mut _, end.saturating_sub(first), libc::MADV_DONTNEED);
                }
            }
            // The program itself comes first, and the libraries are left alone.
            1
        }
        // SAFETY: the callback takes no data.
        unsafe { libc::dl_iterate_phdr(Some(shed), std::ptr::null_mut()) };
    }
}
