//! The command line.

mod access;
mod bridge;
mod chat;
mod checks;
mod doctor;
mod kb;
mod log;
mod model_checks;
mod node;
mod reach;
mod score;
mod screen;
mod serve;
mod setup;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    backup,
    config::{Config, Vars},
    wording::locale::{Language, Msg},
};

#[derive(Parser)]
#[command(version, about = local(msg!("cli-about")))]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand)]
enum CliCommand {
    #[command(about = local(msg!("cli-serve")))]
    Serve,
    #[command(about = local(msg!("cli-chat")))]
    Chat,
    #[command(about = local(msg!("cli-setup")))]
    Setup,
    #[command(about = local(msg!("cli-doctor")))]
    Doctor,
    #[command(about = local(msg!("cli-login")))]
    Login,
    #[command(subcommand, about = local(msg!("cli-key")))]
    Key(access::KeyCommand),
    #[command(subcommand, about = local(msg!("cli-kb")))]
    Kb(kb::KbCommand),
    #[command(about = local(msg!("cli-mcp")))]
    Mcp(bridge::Bridge),
    #[command(about = local(msg!("cli-node")))]
    Node(node::NodeArgs),
    #[command(about = local(msg!("cli-backup")))]
    Backup { file: PathBuf },
    #[command(about = local(msg!("cli-restore")))]
    Restore { file: PathBuf },
    #[command(about = local(msg!("cli-score")))]
    Score,
    #[command(about = local(msg!("cli-completions")))]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    ReadPdf { file: PathBuf },
}

pub fn main() -> ExitCode {
    crate::runtime::footprint::share();
    let command = Cli::parse().command;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime");
    let done = runtime.block_on(run(command));
    // A thread that is reading the keyboard or a page would keep the process alive.
    runtime.shutdown_background();
    done.unwrap_or_else(|error| {
        let secrets = Vars::load().map(|vars| vars.secrets()).unwrap_or_default();
        eprintln!("{}", secrets.scrub(&explain(error)));
        ExitCode::FAILURE
    })
}

async fn run(command: Option<CliCommand>) -> Result<ExitCode> {
    let command = match command {
        Some(command) => command,
        None => first_run().await?,
    };
    match command {
        CliCommand::Serve => {
            let config = configured(tracing::Level::INFO)?;
            let is_json = config.log.is_json;
            match serve::run(config).await {
                Err(error) if is_json => {
                    tracing::error!("{}", explain(error));
                    return Ok(ExitCode::FAILURE);
                }
                done => done?,
            }
        }
        CliCommand::Chat => chat::run(configured(tracing::Level::ERROR)?).await?,
        CliCommand::Login => access::login(configured(tracing::Level::ERROR)?).await?,
        CliCommand::Key(command) => {
            access::key(configured(tracing::Level::ERROR)?, command).await?
        }
        CliCommand::Kb(command) => kb::run(configured(tracing::Level::ERROR)?, command).await?,
        CliCommand::Mcp(bridge) => bridge::run(bridge).await?,
        CliCommand::Node(node) => node::run(configured(tracing::Level::ERROR)?, node).await?,
        CliCommand::ReadPdf { file } => serde_json::to_writer(
            std::io::BufWriter::new(std::io::stdout()),
            &crate::documents::pdf::extract(&file),
        )?,
        CliCommand::Backup { file } => backup::make(&configured(tracing::Level::ERROR)?, &file)
            .await?
            .into_iter()
            .for_each(say),
        CliCommand::Restore { file } => backup::restore(&configured(tracing::Level::ERROR)?, &file)
            .await?
            .into_iter()
            .for_each(say),
        CliCommand::Score => score::run(configured(tracing::Level::ERROR)?).await?,
        CliCommand::Completions { shell } => {
            let all = Cli::command();
            let mut script = Vec::new();
            let shown = all
                .get_subcommands()
                .filter(|command| !command.is_hide_set())
                .cloned();
            let mut offered = clap::Command::new("adjutant")
                .version(env!("CARGO_PKG_VERSION"))
                .subcommands(shown);
            clap_complete::generate(shell, &mut offered, "adjutant", &mut script);
            screen::print(String::from_utf8(script)?.trim_end())
        }
        CliCommand::Setup => {
            setup::run().await?;
            setup::say_what_follows().await?
        }
        CliCommand::Doctor => {
            return Ok(if doctor::run().await {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            });
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// With no token and someone at the keyboard, offers set-up and otherwise goes on as a chat.
async fn first_run() -> Result<CliCommand> {
    let has_token = || Vars::load().map(|vars| vars.get("TELEGRAM_BOT_TOKEN").is_some());
    if has_token()? || !std::io::stdin().is_terminal() {
        return Ok(CliCommand::Serve);
    }
    if setup::confirm(msg!("setup-offer"))? {
        setup::run().await?;
    }
    Ok(if has_token()? {
        CliCommand::Serve
    } else {
        CliCommand::Chat
    })
}

fn configured(level: tracing::Level) -> Result<Config> {
    let config = Config::from_vars(&Vars::load()?)?;
    log::start(level, &config);
    for warning in config.warnings.iter().cloned().map(local) {
        if config.log.is_json {
            tracing::warn!("{warning}")
        } else {
            eprintln!("{warning}")
        }
    }
    Ok(config)
}

fn local(message: Msg) -> String {
    message.plain(Language::of_terminal())
}

fn say(message: Msg) {
    screen::print(&local(message));
}

fn explain(error: anyhow::Error) -> String {
    error.downcast().map_or_else(
        |error| local(msg!("cli-failed", cause = format!("{error:#}"))),
        local,
    )
}

/// Ctrl+C, or a service manager's request.
async fn interrupted() -> Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            done = tokio::signal::ctrl_c() => Ok(done?),
        }
    }
    #[cfg(not(unix))]
    Ok(tokio::signal::ctrl_c().await?)
}
