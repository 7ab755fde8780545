//! `adjutant setup`: asks for a token, a model and a way in from a phone, tries each, and saves
//! them in the data folder.

mod model;

use std::io::{IsTerminal, Write};

use anyhow::Result;

use super::{checks, explain, localized, say, screen};
use crate::{
    config::{self, Config, Vars},
    store::Db,
    team::invites,
    telegram::api::BotApi,
    text,
    time::clock::Clock,
    wording::locale::Msg,
};

/// A variable and its new value. An empty value takes the variable out.
pub type SetupAnswers = Vec<(&'static str, String)>;

pub async fn run() -> Result<()> {
    let home = Vars::load()?.home()?;
    let path = home.join(".env");
    let mut answers = SetupAnswers::new();
    // Each step is saved as it passes, so that stopping at a later one loses nothing.
    let mut save = |step: SetupAnswers| {
        if !step.is_empty() {
            config::make_home(&home)?;
            config::save(&path, &step)?;
        }
        answers.extend(step);
        anyhow::Ok(())
    };
    save(until_it_works(ask_token).await?)?;
    save(model::choose().await?)?;
    save(until_it_works(super::reach::choose).await?)?;
    if answers.is_empty() {
        say(msg!("setup-unchanged"));
        return Ok(());
    }
    say(msg!("setup-saved", path = path.display().to_string()));

    let in_effect = Vars::load()?;
    for (name, value) in &answers {
        if in_effect.get(name).unwrap_or_default() != value {
            say(msg!("setup-overridden", name = *name));
        }
    }
    Ok(())
}

fn ask_token() -> Result<SetupAnswers> {
    let token = ask(msg!("setup-token"), true)?;
    if token.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![("TELEGRAM_BOT_TOKEN", token)])
}

/// Says how to start the hub, and gives the link that pairs its first owner.
pub async fn say_what_follows() -> Result<()> {
    let config = Config::from_vars(&Vars::load()?)?;
    let program = program_name();
    let Some(telegram) = &config.telegram else {
        say(msg!("setup-next-chat", program = program));
        return Ok(());
    };
    let bot = BotApi::new(telegram)?
        .identity()
        .await
        .map_err(|failure| failure.explain())?;
    config::make_home(&config.home)?;
    let db = Db::open(&config.database, Clock::System).await?;
    let mut tx = db.begin().await?;
    let token = if config.owners.is_empty() {
        invites::for_pairing(&mut tx).await?
    } else {
        None
    };
    tx.commit().await?;
    say(match token {
        Some(token) => msg!(
            "setup-next-pair",
            program = program,
            link = invites::link(&bot.name, &token)
        ),
        None => msg!("setup-next-serve", program = program, name = bot.name),
    });
    Ok(())
}

/// The program's name as it was started, since it may not be on the `PATH`.
fn program_name() -> String {
    std::env::args_os()
        .next()
        .map_or("adjutant".into(), |name| name.display().to_string())
}

/// Asks again after a failed try. Answering with nothing skips the step.
async fn until_it_works(questions: fn() -> Result<SetupAnswers>) -> Result<SetupAnswers> {
    loop {
        let answers = questions()?;
        if answers.is_empty() {
            return Ok(answers);
        }
        let has_passed = report(try_out(&answers).await);
        if has_passed {
            return Ok(answers);
        }
    }
}

/// Prints how a check went. True when it passed.
fn report(outcome: Result<Msg>) -> bool {
    let has_passed = outcome.is_ok();
    match outcome {
        Ok(fine) => screen::print(&format!("✓ {}\n", localized(fine))),
        Err(error) => screen::print(&format!("✗ {}\n", explain(error))),
    }
    has_passed
}

async fn try_out(answers: &SetupAnswers) -> Result<Msg> {
    let config = trial_config(answers).map_err(|error| match answers[..] {
        [("TELEGRAM_BOT_TOKEN", _)] => msg!("setup-not-a-token").into(),
        _ => error,
    })?;
    if let Some(telegram) = &config.telegram {
        return checks::telegram(telegram).await;
    }
    let outcome = super::reach::check_settings(&config).await?;
    if outcome.key == "reach-only-here" {
        return Ok(msg!("setup-only-here"));
    }
    Ok(outcome)
}

/// Only these answers are tried, so that another setting that is wrong cannot get in the way of
/// mending it.
fn trial_config(answers: &SetupAnswers) -> Result<Config> {
    let present = Vars::load()?;
    let is_kept = |name: &str| {
        name.ends_with("_API_KEY")
            || ["TELEGRAM_API_URL", "ADJUTANT_HOME", "ADJUTANT_TLS_LISTEN"].contains(&name)
    };
    let mut vars = Vars::default();
    vars.extend(answers.iter().map(|(name, value)| (*name, value)));
    vars.extend(present.iter().filter(|(name, _)| is_kept(name)));
    Config::from_vars(&vars)
}

pub fn ask(question: Msg, is_secret: bool) -> Result<String> {
    print!("{}\n> ", localized(question));
    std::io::stdout().flush()?;
    let mut answer = String::new();
    if is_secret && std::io::stdin().is_terminal() {
        answer = rpassword::read_password()?;
    } else {
        std::io::stdin().read_line(&mut answer)?;
    }
    Ok(answer.trim().trim_matches(['"', '\'', '\u{feff}']).into())
}

pub fn confirm(question: Msg) -> Result<bool> {
    let answer = text::fold(&ask(question, false)?);
    Ok(["y", "yes", "д", "да"].contains(&answer.as_str()))
}
