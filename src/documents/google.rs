//! Google files: through Drive as a service account, or by the export link of one that anybody may
//! view.

use std::path::Path;

use anyhow::Result;
use axum::http::header;
use reqwest::Client;
use serde::Deserialize;
use serde_json::{Value, json};

use super::online::{DocumentText, MAX_MB, body_text, unreachable};
use crate::{config::DocumentsConfig, security::jwt, text, wording::locale::Msg};

#[derive(Clone, Copy)]
pub enum FileKind {
    Doc,
    Slides,
}

/// What is used of a service account's key file.
#[derive(Deserialize)]
struct ServiceAccount {
    client_email: String,
    private_key: String,
    token_uri: String,
}

pub async fn read(
    client: &Client,
    config: &DocumentsConfig,
    id: &str,
    kind: FileKind,
    privileged: bool,
) -> Result<DocumentText> {
    let Some(file) = config.google_account.as_deref().filter(|_| privileged) else {
        let read = by_link(client, config, id, kind).await?;
        return Ok(read.ok_or(msg!("document-not-shared"))?);
    };
    let account = ServiceAccount::load(file)?;
    let token = account.token(client).await?;
    if let Some(read) = through_drive(client, config, &token, id, kind).await? {
        return Ok(read);
    }
    let read = by_link(client, config, id, kind).await?;
    Ok(read.ok_or(msg!("document-share-with", account = account.client_email))?)
}

/// Signs in as the service account, and returns its address.
pub async fn sign_in(client: &Client, file: &Path) -> Result<String> {
    let account = ServiceAccount::load(file)?;
    account.token(client).await?;
    Ok(account.client_email)
}

/// Reads a file by its export link. `None` when it is private or missing, which Google does not
/// always tell apart.
async fn by_link(
    client: &Client,
    config: &DocumentsConfig,
    id: &str,
    kind: FileKind,
) -> Result<Option<DocumentText>> {
    let path = match kind {
        FileKind::Doc => format!("document/d/{id}/export?format=txt"),
        FileKind::Slides => format!("presentation/d/{id}/export/txt"),
    };
    let response = client
        .get(config.google_docs.join(&path)?)
        .send()
        .await
        .map_err(unreachable)?;
    let header = |name| {
        response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    match response.status().as_u16() {
        // A sign-in page comes with 200.
        200 if header(header::CONTENT_TYPE).contains("html") => return Ok(None),
        200 => {}
        401 | 403 | 404 | 410 => return Ok(None),
        status => refuse!("document-status", status = status.to_string()),
    }
    let name =
        pattern!(r"filename\*=UTF-8''([^;]+)\.txt").captures(header(header::CONTENT_DISPOSITION));
    let title = name.map(|found| {
        percent_encoding::percent_decode_str(&found[1])
            .decode_utf8_lossy()
            .into_owned()
    });
    let text = body_text(response).await?;
    Ok(Some(DocumentText {
        title: title.unwrap_or_else(|| text.trim().lines().next().unwrap_or(id).into()),
        text,
    }))
}

async fn through_drive(
    client: &Client,
    config: &DocumentsConfig,
    token: &str,
    id: &str,
    kind: FileKind,
) -> Result<Option<DocumentText>> {
    let file = format!("{}drive/v3/files/{id}", config.google_api);
    let about_url = format!("{file}?fields=name&supportsAllDrives=true");
    let Some(about) = drive_get(client, token, &about_url).await? else {
        return Ok(None);
    };
    let about: Value = serde_json::from_str(&about)?;
    let media_type = match kind {
        FileKind::Doc => "text/markdown",
        FileKind::Slides => "text/plain",
    };
    let export_url = format!("{file}/export?mimeType={media_type}");
    let Some(text) = drive_get(client, token, &export_url).await? else {
        return Ok(None);
    };
    // Drive writes a document's images into its Markdown.
    let text = pattern!(r"(?m)^\[[^\]]*\]: <data:[^>]*>").replace_all(&text, "");
    Ok(Some(DocumentText {
        title: about["name"].as_str().unwrap_or(id).into(),
        text: text.into_owned(),
    }))
}

/// The body of Drive's answer. `None` when the account cannot see the file.
async fn drive_get(client: &Client, token: &str, url: &str) -> Result<Option<String>> {
    let request = client.get(url).bearer_auth(token);
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status().as_u16();
    let body = body_text(response).await?;
    match status {
        200 => Ok(Some(body)),
        404 => Ok(None),
        403 if body.contains("exportSizeLimitExceeded") => {
            refuse!("document-large", limit = MAX_MB)
        }
        _ => {
            let answer: Value = serde_json::from_str(&body).unwrap_or_default();
            let message = answer["error"]["message"].as_str().unwrap_or_default();
            let status = text::line(&format!("{status} {message}"), 300);
            refuse!("document-status", status = status)
        }
    }
}

impl ServiceAccount {
    fn load(file: &Path) -> Result<ServiceAccount, Msg> {
        let bytes = std::fs::read(file)
            .map_err(|error| msg!("document-google-key", cause = error.to_string()))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
            msg!(
                "document-google-key",
                cause = format!("line {}", error.line())
            )
        })
    }

    async fn token(&self, client: &Client) -> Result<String> {
        let now = chrono::Utc::now().timestamp();
        let wrong = |cause: String| msg!("document-google-key", cause = cause);
        let scope = "https://www.googleapis.com/auth/drive.readonly";
        let claims = json!({
            "iss": self.client_email,
            "scope": scope,
            "aud": self.token_uri,
            "iat": now,
            "exp": now + 600,
        });
        let assertion =
            jwt::sign(&claims, &self.private_key).ok_or_else(|| wrong("private_key".into()))?;
        let form = serde_urlencoded::to_string([
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", &assertion),
        ])?;
        let request = client
            .post(&self.token_uri)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form);
        let response = request.send().await.map_err(unreachable)?;
        let answer: Value = response.json().await.map_err(unreachable)?;
        match answer["access_token"].as_str() {
            Some(token) => Ok(token.into()),
            None => {
                let cause = answer["error"].as_str().unwrap_or("?");
                Err(wrong(text::line(cause, 100)).into())
            }
        }
    }
}
