//! The sandbox's filter of system calls. `fallocate` takes a whole disk faster than any watch can
//! look, so it is answered as by a file system that lacks it, and programs fall back to writing.

const LOAD_WORD: u16 = 0x20;
const JUMP_IF_EQUAL: u16 = 0x15;
const RETURN: u16 = 0x06;
const FAIL_WITH_ERRNO: u32 = 0x0005_0000;
const ALLOW: u32 = 0x7fff_0000;
/// Where the kernel puts the call's number.
const CALL_NUMBER_OFFSET: u32 = 0;

#[cfg(target_os = "linux")]
const FALLOCATE: u32 = libc::SYS_fallocate as u32;
#[cfg(not(target_os = "linux"))]
const FALLOCATE: u32 = u32::MAX;

/// The classic BPF program, with each byte as an octal escape.
pub fn filter_for_printf() -> String {
    let program = [
        instruction(LOAD_WORD, CALL_NUMBER_OFFSET, 0),
        instruction(JUMP_IF_EQUAL, FALLOCATE, 1),
        instruction(RETURN, FAIL_WITH_ERRNO | libc::EOPNOTSUPP as u32, 0),
        instruction(RETURN, ALLOW, 0),
    ];
    program
        .concat()
        .iter()
        .map(|byte| format!("\\{byte:03o}"))
        .collect()
}

fn instruction(code: u16, operand: u32, skip_if_false: u8) -> Vec<u8> {
    [
        &code.to_ne_bytes()[..],
        &[0, skip_if_false],
        &operand.to_ne_bytes(),
    ]
    .concat()
}
