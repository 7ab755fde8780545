//! Choosing a model in `setup`: where it runs, its key, one of the models that the key has, and
//! proof that it works.

use anyhow::{Context, Result};

use super::{SetupAnswers, ask, confirm, report, trial_config};
use crate::{
    cli::{model_checks::ModelChecks, say, screen},
    config::{Config, ModelConfig, Provider, Vars},
    engine::{ApiClient, ListedModel, ModelError, ModelErrorKind, ModelProfile},
    text,
    wording::locale::{Arg, Msg},
};

/// The providers that the question lists, in its order.
const OFFERED: [&str; 5] = ["anthropic", "openai", "gemini", "openrouter", "ollama"];
const MAX_SHOWN: usize = 20;

/// A provider or an address, with its key.
struct ModelSource {
    provider: Option<&'static Provider>,
    url: String,
    key: String,
}

/// Asks until a model works. The answers are empty when the step is skipped.
pub async fn choose() -> Result<SetupAnswers> {
    loop {
        let Some(source) = ask_source()? else {
            return Ok(Vec::new());
        };
        let listings = match source.list().await {
            Ok(listings) => listings,
            Err(error) => {
                report(Err(error));
                continue;
            }
        };
        while let Some(name) = pick(&source, &listings)? {
            if let Some(answers) = try_model(&source, &name).await? {
                return Ok(answers);
            }
        }
    }
}

fn ask_source() -> Result<Option<ModelSource>> {
    loop {
        let mut typed = ask(msg!("setup-provider"), false)?;
        let number = number_in(&typed);
        if number == Some(OFFERED.len() + 1) {
            typed = ask(msg!("setup-url"), false)?;
        }
        if typed.is_empty() {
            return Ok(None);
        }
        let offered = number.and_then(|number| OFFERED.get(number.checked_sub(1)?));
        let provider = Provider::named(offered.copied().unwrap_or(&typed));
        let url = match (provider, address_in(&typed)) {
            (Some(_), _) => String::new(),
            (None, Some(url)) => url,
            (None, None) => {
                say(msg!("setup-provider-unknown"));
                continue;
            }
        };
        let needs_no_key = provider.is_some_and(|provider| provider.key_names.is_empty());
        let key = if needs_no_key {
            String::new()
        } else {
            ask(msg!("setup-key"), true)?
        };
        return Ok(Some(ModelSource { provider, url, key }));
    }
}

fn number_in(typed: &str) -> Option<usize> {
    typed.trim_end_matches(['.', ')']).parse().ok()
}

/// People leave the scheme out. A host with a port is then taken for a server at home.
fn address_in(typed: &str) -> Option<String> {
    if typed.contains("://") {
        return Some(typed.into());
    }
    let host = typed.split('/').next()?;
    let has_port = host
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let has_domain = host
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.chars().all(|c| c.is_ascii_alphabetic()));
    (has_port || has_domain)
        .then(|| format!("{}://{typed}", if has_port { "http" } else { "https" }))
}

impl ModelSource {
    fn answers(&self, model: &str) -> SetupAnswers {
        let name = self.provider.map_or(model.into(), |provider| {
            format!("{}::{model}", provider.name)
        });
        vec![
            ("ADJUTANT_MODEL", name),
            ("ADJUTANT_MODEL_URL", self.url.clone()),
            ("ADJUTANT_MODEL_KEY", self.key.clone()),
        ]
    }

    fn config(&self, model: &str) -> Result<(ModelConfig, Config)> {
        let config = trial_config(&self.answers(model))?;
        let models = config.models.as_ref().context("a model was named")?;
        Ok((models.main.clone(), config))
    }

    /// The models that can chat. There are none for a server that keeps no list.
    async fn list(&self) -> Result<Vec<ListedModel>> {
        let (model, config) = self.config("any")?;
        let mut listings = match ApiClient::new(&model, &config.secrets).list().await {
            Ok(listings) => listings,
            Err(error) if error.kind == ModelErrorKind::BadKey => refuse!("setup-bad-key"),
            Err(error) if error.kind == ModelErrorKind::Unreachable => {
                refuse!(
                    "setup-unreachable",
                    address = model.url.origin().ascii_serialization(),
                    cause = error.detail
                )
            }
            Err(_) => Vec::new(),
        };
        listings.retain(|listing| !listing.is_unsuitable);
        Ok(listings)
    }

    /// A model's name, with its price where that is known.
    fn label(&self, listing: &ListedModel) -> Result<String> {
        let profile = ModelProfile::of(&self.config(&listing.name)?.0, Some(listing));
        let name = text::reveal_invisible(&listing.name);
        let dollars = |amount: f64| (amount * 1_000.0).round() / 1_000.0;
        let Some(price) = profile.price.filter(|price| price.output > 0.0) else {
            return Ok(name);
        };
        let input = dollars(price.input);
        let output = dollars(price.output);
        Ok(format!("{name}  ${input} / ${output}"))
    }
}

/// Asks for a model by its number or name. Any other words narrow the list. `None` goes back.
fn pick(source: &ModelSource, listings: &[ListedModel]) -> Result<Option<String>> {
    let mut shown: Vec<&ListedModel> = listings.iter().collect();
    loop {
        for (at, listing) in shown.iter().take(MAX_SHOWN).enumerate() {
            screen::print(&format!("{:>3}. {}", at + 1, source.label(listing)?));
        }
        let more = shown.len().saturating_sub(MAX_SHOWN);
        let question = if shown.is_empty() {
            msg!("setup-model-unlisted")
        } else {
            msg!("setup-model", more = more)
        };
        let typed = ask(question, false)?;
        if typed.is_empty() {
            return Ok(None);
        }
        let numbered = number_in(&typed)
            .and_then(|number| shown.get(number.checked_sub(1)?))
            .copied();
        let named = listings
            .iter()
            .find(|listing| listing.name.eq_ignore_ascii_case(&typed));
        if let Some(listing) = numbered.or(named) {
            return Ok(Some(listing.name.clone()));
        }
        let words = text::fold(&typed);
        let has_words = |listing: &&ListedModel| {
            words
                .split_whitespace()
                .all(|word| text::fold(&listing.name).contains(word))
        };
        shown = listings.iter().filter(has_words).collect();
        // An alias, or a deployment of one's own, works without being listed.
        if shown.is_empty() && number_in(&typed).is_none() {
            return Ok(Some(typed));
        }
        if shown.is_empty() {
            report(Err(msg!("setup-no-such-model", name = typed).into()));
            shown = listings.iter().collect();
        }
    }
}

/// The settings for a model that passes its checks, or `None` when another has to be chosen.
async fn try_model(source: &ModelSource, name: &str) -> Result<Option<SetupAnswers>> {
    let (model, config) = source.config(name)?;
    let checks = ModelChecks::new(&model, &config.secrets);
    let answered = checks.answers().await;
    let has_answered = report(answered.map_err(|error| explain_for_setup(&error, name).into()));
    if !has_answered {
        return Ok(None);
    }
    let calls_tools = report(checks.calls_tools().await);
    if !calls_tools && !confirm(msg!("setup-keep"))? {
        return Ok(None);
    }
    let mut answers = source.answers(name);
    // Another model's size and price do not hold for this one.
    let current = Vars::load()?;
    if current
        .get("ADJUTANT_MODEL")
        .is_some_and(|old| old.rsplit("::").next() != Some(name))
    {
        answers.extend([
            ("ADJUTANT_MODEL_CONTEXT", String::new()),
            ("ADJUTANT_MODEL_PRICE", String::new()),
        ]);
    }
    let context = checks.holds_context().await;
    let is_smaller = context.as_ref().is_err_and(|error| {
        error
            .downcast_ref::<Msg>()
            .is_some_and(|why| why.key == "check-context-small")
    });
    if is_smaller && let Ok(Some(size)) = checks.smaller_context().await {
        report(Ok(msg!("check-context", size = Arg::Amount(size as i64))));
        answers.retain(|(name, _)| *name != "ADJUTANT_MODEL_CONTEXT");
        answers.push(("ADJUTANT_MODEL_CONTEXT", size.to_string()));
        return Ok(Some(answers));
    }
    let holds_context = report(context);
    let is_accepted = holds_context || !calls_tools || confirm(msg!("setup-keep"))?;
    Ok(is_accepted.then_some(answers))
}

/// The usual advice is to run `setup`, or to change a setting and restart.
fn explain_for_setup(error: &ModelError, name: &str) -> Msg {
    match error.kind {
        ModelErrorKind::NoSuchModel => msg!("setup-no-such-model", name = name),
        ModelErrorKind::BadKey => msg!("setup-bad-key"),
        _ => error.explain(),
    }
}
