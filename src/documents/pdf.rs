//! The text of a PDF. The parser can panic, loop or grow without end on an odd file, so it runs in
//! a process of its own.

use std::{path::Path, process::Stdio};

use crate::{time::clock::MINUTE, wording::locale::Msg};

const MAX_MEMORY: u64 = 2 << 30;

text_enum! {
    /// Why a PDF gives no text.
    pub enum PdfError { Encrypted, Scanned, Broken }
}

/// Reads a PDF in another process. `program` is this one, which [`extract`]s in its `read-pdf`
/// command.
pub async fn text(program: &Path, file: &Path) -> Result<String, Msg> {
    let mut command = crate::shell::helper_command(program);
    let output = command
        .arg("read-pdf")
        .arg(file)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = tokio::time::timeout(MINUTE, output)
        .await
        .ok()
        .and_then(Result::ok);
    let read = output
        .and_then(|output| serde_json::from_slice(&output.stdout).ok())
        .unwrap_or(Err(PdfError::Broken));
    read.map_err(|why: PdfError| msg!("pdf-unreadable", why = why))
}

/// Reads a PDF in this process, whose memory it limits from then on.
pub fn extract(file: &Path) -> Result<String, PdfError> {
    // SAFETY: the limit is a valid value that lives through the call.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::setrlimit(
            libc::RLIMIT_DATA,
            &libc::rlimit {
                rlim_cur: MAX_MEMORY,
                rlim_max: MAX_MEMORY,
            },
        )
    };
    let document = pdf_extract::Document::load(file).map_err(|_| PdfError::Broken)?;
    if document.is_encrypted() {
        return Err(PdfError::Encrypted);
    }
    let mut text = String::new();
    pdf_extract::output_doc(&document, &mut pdf_extract::PlainTextOutput::new(&mut text))
        .map_err(|_| PdfError::Broken)?;
    if text.contains(char::is_alphanumeric) {
        Ok(text.trim().into())
    } else {
        Err(PdfError::Scanned)
    }
}
