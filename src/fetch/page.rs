//! A page as clean text. One that carries validators is kept, and asked for conditionally next
//! time.

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::{Fetched, Fetcher, Validators, html};
use crate::{
    store::{Db, Json, Tx},
    time::clock::DAY,
};

impl Fetcher {
    pub async fn text(&self, db: &Db, url: Url) -> Result<String> {
        let kept = sql!(
            "SELECT validators, text FROM fetched_pages WHERE url = $1",
            url.as_str()
        );
        let kept: Option<(Json<Validators>, String)> = kept.optional(&mut db.read()).await?;
        let (known, old_text) = match kept {
            Some((known, text)) => (known.0, text),
            None => Default::default(),
        };
        let Some(fetched) = self.get(url.clone(), &known).await? else {
            return Ok(old_text);
        };
        let validators = fetched.validators.clone();
        let text = tokio::task::spawn_blocking(move || fetched.text()).await??;
        if validators != Validators::default() {
            let mut tx = db.begin().await?;
            let keep = sql!(
                "INSERT INTO fetched_pages (url, validators, text, fetched_at)
                 VALUES ($url, $validators, $text, $now) ON CONFLICT (url) DO UPDATE
                 SET validators = $validators, text = $text, fetched_at = $now",
                url = url.as_str(),
                validators = Json(validators),
                text = text,
                now = tx.now
            );
            keep.run(&mut tx).await?;
            tx.commit().await?;
        }
        Ok(text)
    }

    pub async fn expire(tx: &mut Tx) -> Result<()> {
        sql!(
            "DELETE FROM fetched_pages WHERE fetched_at < $1",
            tx.now - DAY * 7
        )
        .run(tx)
        .await?;
        Ok(())
    }
}

impl Fetched {
    /// The media type without its parameters. A page that names none is taken for HTML.
    pub fn essence(&self) -> &str {
        self.kind
            .as_ref()
            .map_or("text/html", |kind| kind.essence_str())
    }

    pub fn is_html(&self) -> bool {
        self.essence().contains("html")
    }

    /// The body as text, in the charset that it declares.
    pub fn decoded(&self) -> Result<String> {
        let kind = self.essence();
        let is_html = self.is_html();
        let is_data = ["json", "xml", "yaml"]
            .iter()
            .any(|end| kind.ends_with(end));
        if !(is_html || is_data || kind.starts_with("text/")) {
            refuse!("fetch-not-text", kind = kind);
        }
        let in_header = self
            .kind
            .as_ref()
            .and_then(|kind| kind.get_param(mime::CHARSET));
        let declared = match in_header {
            Some(charset) => Some(charset.to_string()),
            None if is_html => html::declared_charset(&self.body),
            None => None,
        };
        let encoding = declared
            .and_then(|label| Encoding::for_label(label.as_bytes()))
            .unwrap_or(UTF_8);
        Ok(encoding.decode(&self.body).0.into_owned())
    }

    fn text(&self) -> Result<String> {
        let text = if self.is_html() {
            html::readable(&self.decoded()?, &self.url)?
        } else {
            self.decoded()?
        };
        if text.trim().is_empty() {
            refuse!("fetch-empty");
        }
        Ok(text)
    }
}
