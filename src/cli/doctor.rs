//! `adjutant doctor`: checks each setting and connection, and names the fix. It works beside a
//! running hub.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use serde::Deserialize;

use super::{checks, explain, local, model_checks::ModelChecks, reach, screen};
use crate::{
    config::{Config, Vars},
    engine::ToolSpec,
    fleet::census::Census,
    hub::Hub,
    security::secrets::Secrets,
    store::{DbLocation, ProcessLock, ids::ComputerId},
    team::{SkillCatalog, Team},
    time::{clock::Clock, zone},
    web,
    wording::locale::Msg,
};

#[derive(Default)]
struct DoctorReport {
    failed: bool,
    secrets: Secrets,
    /// Those that the MCP servers have listed.
    remote_tools: Vec<Arc<ToolSpec>>,
}

impl DoctorReport {
    fn check(&mut self, outcome: Result<Msg>) -> bool {
        let passed = outcome.is_ok();
        let line = outcome.map_or_else(
            |error| format!("✗ {}", explain(error)),
            |fine| format!("✓ {}", local(fine)),
        );
        screen::print(&self.secrets.scrub(&line));
        self.failed |= !passed;
        passed
    }

    fn note(&self, message: Msg) {
        screen::print(&format!("– {}", local(message)));
    }
}

/// True when nothing is wrong.
pub async fn run() -> bool {
    let mut report = DoctorReport::default();
    let (config, vars) = match Vars::load().and_then(|vars| Ok((Config::from_vars(&vars)?, vars))) {
        Ok(read) => read,
        Err(error) => return report.check(Err(error)),
    };
    report.secrets = config.secrets.clone();
    report.check(Ok(msg!(
        "check-settings",
        home = config.home.display().to_string(),
        zone = zone::name(config.zone)
    )));
    config
        .warnings
        .iter()
        .for_each(|warning| report.note(warning.clone()));

    match Hub::open(config.clone(), Clock::System).await {
        Ok(hub) => {
            stored(&mut report, &hub).await;
            services(&mut report, &hub, &vars).await
        }
        Err(error) => drop(report.check(Err(error))),
    }
    match &config.telegram {
        Some(telegram) => drop(report.check(checks::telegram(telegram).await)),
        None => report.note(msg!("serve-no-token")),
    }
    let Some(models) = &config.models else {
        report.note(msg!("failure-no-model"));
        return !report.failed;
    };
    for model in [
        Some(&models.main),
        models.quick.as_ref(),
        models.deep.as_ref(),
        models.fallback.as_ref(),
    ]
    .into_iter()
    .flatten()
    {
        try_model(&mut report, ModelChecks::new(model, &config.secrets)).await;
    }
    !report.failed
}

async fn try_model(report: &mut DoctorReport, model: ModelChecks) {
    if !report.check(
        model
            .answers()
            .await
            .map_err(|fault| fault.explain().into()),
    ) {
        return;
    }
    report.check(model.calls_tools().await);
    report.check(model.holds_context().await);
    match model.refused_among(&report.remote_tools).await {
        Ok(names) if names.is_empty() => {}
        Ok(names) => report.note(msg!("check-tools-refused", names = names.join(", "))),
        Err(error) => drop(report.check(Err(error))),
    }
}

async fn stored(report: &mut DoctorReport, hub: &Arc<Hub>) {
    let postgres = matches!(hub.config.database, DbLocation::Postgres(_));
    report.check(
        hub.db
            .begin()
            .await
            .map(|_| msg!("check-database", postgres = postgres)),
    );
    let is_running = matches!(
        ProcessLock::take_first(&hub.config.database).await,
        Ok(None)
    );
    report.check(listener(hub, is_running).await);
    match if is_running {
        reach::answers(hub).await
    } else {
        reach::prepared(&hub.config).await
    } {
        Ok(only_here) if only_here.key == "reach-only-here" => report.note(only_here),
        outcome => drop(report.check(outcome)),
    }
    for engine in &hub.config.engines {
        let found = which::which(&engine.command)
            .map(|_| msg!("check-engine", name = &engine.name, found = true));
        report.check(
            found.map_err(|_| msg!("check-engine", name = &engine.name, found = false).into()),
        );
    }
    for (name, why) in SkillCatalog::read(&hub.config.home, &Team::default()).broken {
        report.check(Err(msg!("skill-broken", name = name, why = why).into()));
    }
    match hub.links.worker.sandbox().await {
        Ok(_) => drop(report.check(Ok(msg!("check-sandbox")))),
        Err(why) => report.note(why),
    }
    for (name, tools) in hub.servers.survey().await {
        report
            .remote_tools
            .extend(tools.iter().flatten().map(|tool| tool.spec.clone()));
        report.check(
            tools
                .map(|tools| msg!("check-mcp", name = name, count = tools.len()))
                .map_err(Into::into),
        );
    }
    match &hub.config.search {
        Some(service) => drop(
            report.check(
                hub.fetcher
                    .search(service, "weather")
                    .await
                    .map(|_| msg!("check-search")),
            ),
        ),
        None => report.note(msg!("check-no-search")),
    }
}

/// Only those that are set up are tried.
async fn services(report: &mut DoctorReport, hub: &Hub, vars: &Vars) {
    let config = &hub.config;
    if [
        "ADJUTANT_SPEECH_URL",
        "ADJUTANT_SPEECH_KEY",
        "ADJUTANT_SPEECH_MODEL",
    ]
    .iter()
    .any(|name| vars.get(name).is_some())
    {
        report.check(checks::speech(config).await);
    }
    match &hub.vector_index.embedder {
        Some(embedder) if embedder.is_ready() => {
            report.check(checks::embeddings(embedder).await);
        }
        Some(_) => report.note(msg!("check-embeddings-later")),
        None => {}
    }
    if let Some(key) = &config.documents.google_account {
        report.check(checks::google(key).await);
    }
    if config.documents.miro_token.is_some() {
        report.check(checks::miro(&config.documents).await);
    }
    // `DOCKER_HOST` may be set for other programs, so it is a fault only when an agent's container
    // is here.
    let is_needed = Census::take(&mut hub.db.read()).await.is_ok_and(|census| {
        let mut profiles = census.agents.iter().map(|agent| &agent.profile);
        profiles.any(|profile| {
            profile.container.is_some() && profile.computer.is_none_or(|id| id == ComputerId::HUB)
        })
    });
    if is_needed || vars.get("DOCKER_HOST").is_some() {
        match checks::docker(&config.docker).await {
            Err(why) if !is_needed => report.note(why),
            outcome => drop(report.check(outcome.map_err(Into::into))),
        }
    }
}

/// A running hub is asked how it is. Otherwise its address must be free.
async fn listener(hub: &Hub, running: bool) -> Result<Msg> {
    #[derive(Deserialize)]
    struct HealthAnswer {
        problems: std::collections::BTreeMap<String, String>,
    }
    let address = hub.config.listen.to_string();

    let taken = match web::listen(hub.config.listen).await {
        Ok(_) => return Ok(msg!("check-listen", address = address)),
        Err(taken) if !running => return Err(taken),
        Err(taken) => taken,
    };
    let client = reqwest::Client::builder()
        .no_proxy()
        .timeout(Duration::from_secs(5))
        .build()?;
    let asked = async {
        client
            .get(format!("http://{address}/healthz"))
            .send()
            .await?
            .json::<HealthAnswer>()
            .await
    };
    match asked
        .await
        .map_err(|_| taken)?
        .problems
        .into_values()
        .collect::<Vec<_>>()
    {
        problems if problems.is_empty() => Ok(msg!("check-running", address = address)),
        problems => refuse!("check-unhealthy", problems = problems.join("; ")),
    }
}
