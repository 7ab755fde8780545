//! `adjutant setup`: asks for a token, a model and a way in from a phone, tries each, and saves them in the data folder.

use std::io::{IsTerminal, Write};

use anyhow::Result;

use super::{checks, explain, local, say, screen};
use crate::{
    config::{self, Config, Vars},
    locale::Msg,
    text,
};

/// A variable and its new value. An empty value takes the variable out.
pub type Answers = Vec<(&'static str, String)>;

pub async fn run() -> Result<()> {
    let home = Vars::load()?.home()?;
    let mut answers = until_it_works(ask_token).await?;
    answers.extend(until_it_works(ask_model).await?);
    answers.extend(until_it_works(super::reach::choose).await?);
    if answers.is_empty() {
        say(msg!("setup-unchanged"));
        return Ok(());
    }
    config::make_home(&home)?;
    let path = home.join(".env");
    config::save(&path, &answers)?;
    say(msg!("setup-saved", path = path.display().to_string()));

    let now = Vars::load()?;
    for (name, _) in answers.iter().filter(|(name, value)| now.get(name).unwrap_or_default() != value) {
        say(msg!("setup-overridden", name = *name));
    }
    Ok(())
}

fn ask_token() -> Result<Answers> {
    let token = ask(msg!("setup-token"), true)?;
    Ok(if token.is_empty() { Vec::new() } else { vec![("TELEGRAM_BOT_TOKEN", token)] })
}

fn ask_model() -> Result<Answers> {
    let name = ask(msg!("setup-model"), false)?;
    if name.is_empty() {
        return Ok(Vec::new());
    }
    let url = ask(msg!("setup-url"), false)?;
    Ok(vec![
        ("ADJUTANT_MODEL", name),
        ("ADJUTANT_MODEL_URL", url),
        ("ADJUTANT_MODEL_KEY", ask(msg!("setup-key"), true)?),
    ])
}

/// Asks again after a failed try. Answering with nothing skips the step.
async fn until_it_works(questions: fn() -> Result<Answers>) -> Result<Answers> {
    loop {
        let answers = questions()?;
        if answers.is_empty() {
            return Ok(answers);
        }
        match try_out(&answers).await {
            Ok(fine) => return Ok(answers).inspect(|_| screen::print(&format!("✓ {}\n", local(fine)))),
            Err(error) => screen::print(&format!("✗ {}\n", explain(error))),
        }
    }
}

/// Only these answers are tried, so that another setting that is wrong cannot get in the way of mending it.
async fn try_out(answers: &Answers) -> Result<Msg> {
    let (present, mut vars) = (Vars::load()?, Vars::default());
    vars.extend(answers.iter().map(|(name, value)| (*name, value)));
    vars.extend(present.iter().filter(|(name, _)| {
        name.ends_with("_API_KEY") || ["TELEGRAM_API_URL", "ADJUTANT_HOME", "ADJUTANT_TLS_LISTEN"].contains(name)
    }));
    let config = Config::from_vars(&vars).map_err(|error| match answers[..] {
        [("TELEGRAM_BOT_TOKEN", _)] => msg!("setup-not-a-token").into(),
        _ => error,
    })?;
    match (&config.telegram, &config.models) {
        (Some(telegram), _) => checks::telegram(telegram).await,
        (None, Some(models)) => checks::Model::new(&models.main, &config.secrets).answers().await,
        (None, None) => super::reach::prepared(&config).await,
    }
}

pub fn ask(question: Msg, is_secret: bool) -> Result<String> {
    print!("{}\n> ", local(question));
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
    Ok(["y", "yes", "д", "да"].contains(&text::fold(&ask(question, false)?).as_str()))
}
