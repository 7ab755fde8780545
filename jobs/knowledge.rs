//! Does what a person has asked of the knowledge base: a search, connecting a document, or saving a
//! file.

use anyhow::{Context, Result};
use tokio::sync::watch;

use crate::{
    accounting::audit::AuditAction,
    attention::{Chat, outbox},
    display::card::{Button, Card},
    documents::DocumentAddress,
    hub::Hub,
    knowledge::{
        ProjectAccess, connected,
        jobs::{KnowledgeJob, KnowledgeWork, ReadButton, Upload},
        search, transfer,
    },
    security::secrets::Secrets,
    store::ids::KnowledgeJobId,
    telegram::api::BotApi,
    text,
    time::clock::SECOND,
    wording::locale::Msg,
};

/// A job that has been begun this often is what brings the hub down.
const MAX_TRIES: i64 = 3;
/// The most notes about single files in an import's receipt.
const MAX_NOTES: usize = 20;

pub async fn run(hub: &Hub, id: KnowledgeJobId) -> Result<()> {
    let Some(_claim) = hub.knowledge_jobs.claim(id) else {
        return Ok(());
    };
    let mut tx = hub.db.begin().await?;
    let Some(knowledge_job) = KnowledgeJob::begin(&mut tx, id).await? else {
        return Ok(());
    };
    let chat = Chat::load(&mut tx, knowledge_job.chat_id).await?;
    let access = ProjectAccess::of(&mut tx, &chat.person, knowledge_job.project_id).await;
    tx.commit().await?;

    let done = match (access, &*knowledge_job.work) {
        _ if knowledge_job.tries > MAX_TRIES => Err(msg!("failure-crashing").into()),
        (Err(error), _) => Err(error),
        (Ok(access), KnowledgeWork::Search(query)) => search_results(hub, &access, query).await,
        (Ok(access), KnowledgeWork::Connect(link)) => connect(hub, &access, &chat, link).await,
        (Ok(access), KnowledgeWork::Save(upload)) => {
            save(hub, &access, &chat, &knowledge_job, upload).await
        }
    };
    let card = done.unwrap_or_else(|error| chat.language().card(Msg::of_error(error)));
    let mut tx = hub.db.begin().await?;
    knowledge_job.answer(&mut tx, &chat, card).await?;
    tx.commit().await
}

async fn search_results(hub: &Hub, access: &ProjectAccess, query: &str) -> Result<Card> {
    let found = search::run(&hub.db, &hub.vector_index, access, query).await?;
    let language = access.person.language;
    let mut card = language.card(msg!(
        "kb-found",
        project = &access.project.name,
        total = found.hits.len()
    ));
    let mut buttons = Vec::new();
    for (number, hit) in (1i64..).zip(&found.hits) {
        let parts = [hit.title.as_str(), &hit.section];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let line = msg!(
            "kb-hit",
            number = number,
            title = parts.join(" › "),
            text = text::line(&hit.text, 160)
        );
        card = card.paragraph(line.markdown(language));
        buttons.push(Button::new(
            number.to_string(),
            ReadButton { read_item: hit.id },
        ));
    }
    if let Some(caveat) = found.caveat {
        card = card.paragraph(caveat.markdown(language));
    }
    Ok(card.grid(buttons))
}

async fn connect(hub: &Hub, access: &ProjectAccess, chat: &Chat, link: &str) -> Result<Card> {
    let address = DocumentAddress::of(link).context("the job's link was checked")?;
    let language = access.person.language;
    let fetched = address
        .read(&hub.config.documents, access.person.is_owner())
        .await?;
    let doc = connected::doc(&hub.config, &address, fetched)?;
    let receipt = language.receipt(msg!(
        "kb-connected",
        title = &doc.title,
        project = &access.project.name
    ));
    let mut tx = hub.db.begin().await?;
    access
        .log(&mut tx, &chat.actor(), AuditAction::Added, &doc)
        .await?;
    let id = connected::connect(&mut tx, access, &address, doc).await?;
    tx.commit().await?;
    Ok(receipt.row([language.button(msg!("button-open"), ReadButton { read_item: id })]))
}

async fn save(
    hub: &Hub,
    access: &ProjectAccess,
    chat: &Chat,
    knowledge_job: &KnowledgeJob,
    upload: &Upload,
) -> Result<Card> {
    let language = chat.language();
    let telegram = hub.config.telegram.as_ref();
    let api = BotApi::new(telegram.ok_or(msg!("file-not-downloaded"))?)?;
    let folder = tempfile::tempdir_in(&hub.config.home)?;
    let file = folder
        .path()
        .join(sanitize_filename::sanitize(&upload.name));
    let bytes = api.download(&upload.id).await;
    tokio::fs::write(&file, bytes.ok_or(msg!("file-not-downloaded"))?).await?;

    let progress = watch::Sender::new((0, 0));
    let actor = chat.actor();
    let showing = async {
        loop {
            tokio::time::sleep(SECOND * 2).await;
            let (done, total) = *progress.borrow();
            let message = knowledge_job.message_id.unwrap_or_default();
            let card = language.card(msg!("import-progress", done = done, total = total));
            let mut tx = hub.db.begin().await?;
            outbox::show_progress(&mut tx, message, card.into()).await?;
            tx.commit().await?;
        }
    };
    let importing = transfer::import(
        &hub.db,
        &hub.config,
        access,
        &actor,
        &file,
        Secrets::scrub,
        &progress,
    );
    let report = tokio::select! {
        report = importing => report,
        failure = showing => failure,
    }?;

    let mut card = language.receipt(report.summary(&access.project.name));
    for note in report.notes().take(MAX_NOTES) {
        card = card.line(note.markdown(language));
    }
    let more = report.notes().count().saturating_sub(MAX_NOTES);
    if more > 0 {
        card = card.line(msg!("and-more", count = more).markdown(language));
    }
    let open = |id| language.button(msg!("button-open"), ReadButton { read_item: id });
    Ok(card.row(report.first.map(open)))
}
