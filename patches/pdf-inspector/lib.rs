//! Takes the place of anydoc's reader of PDFs, which no feature of anydoc turns off. The hub reads
//! PDFs with hayro and never gives anydoc one, so it need not compile that reader and its libraries.
//!
//! These are the names that anydoc uses.

pub enum PdfError {
    Encrypted,
    Io(std::io::Error),
    NotAPdf(String),
    InvalidStructure,
    Parse(String),
}

pub struct Extraction {
    pub pdf_type: (),
    pub page_count: u32,
    pub pages_needing_ocr: Vec<u32>,
    pub has_encoding_issues: bool,
    pub markdown: Option<String>,
}

pub fn process_pdf_mem(_: &[u8]) -> Result<Extraction, PdfError> {
    Err(PdfError::Parse("this build reads PDFs elsewhere".into()))
}

pub fn extract_pages_markdown_mem(pdf: &[u8], _: Option<&[u32]>) -> Result<Extraction, PdfError> {
    process_pdf_mem(pdf)
}
