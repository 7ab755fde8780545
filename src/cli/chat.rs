//! `adjutant chat`. It writes its input to the database and reads its answers from the outbox, so
//! it works alike beside a running hub and as the hub itself, which it becomes when there is no
//! other.

use std::{
    io::{BufRead, IsTerminal, Write},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use tokio::sync::mpsc;

use super::{
    explain, interrupted, say,
    screen::{self, Screen},
};
use crate::{
    attention::{Chat, ChatAddress, Scope, outbox::OutboxMessage},
    bot_commands::{self, Handled, MessageSource},
    chat::turn,
    config::Config,
    connections::jobs::ConnectionJob,
    hub::Hub,
    knowledge::jobs::KnowledgeJob,
    run::RunStatus,
    service::Service,
    store::{ProcessLock, Wake, Wakes, ids::ChatId},
    team::Person,
    text,
    time::clock::{Clock, SECOND, Timestamp},
    triggers::TriggerJob,
    triggers::day_review,
    wording::locale::{Language, Msg},
    work::Task,
};

/// How often the rows are read for what another process has written.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
const PROMPT: &str = "> ";

/// One session of the terminal chat.
struct Terminal {
    hub: Arc<Hub>,
    chat: ChatId,
    screen: Screen,
    wakes: Wakes,
    /// The hub that this process has become, when no other was running.
    own_service: Option<Service>,
    lock_tried_at: Timestamp,
    is_interactive: bool,
}

pub async fn run(config: Config) -> Result<()> {
    let hub = Hub::open(config, Clock::System).await?;
    let mut tx = hub.db.begin().await?;
    let owner = Person::first_owner(&mut tx, hub.config.zone, Language::of_terminal()).await?;
    day_review::provide(&mut tx).await?;
    let chat = Chat::open(&mut tx, owner, ChatAddress::TERMINAL).await?;
    tx.commit().await?;

    let wakes = hub.db.listen();
    let is_interactive = std::io::stdin().is_terminal();
    let mut terminal = Terminal {
        hub,
        chat: chat.id,
        screen: Screen::default(),
        wakes,
        own_service: None,
        lock_tried_at: Timestamp(0),
        is_interactive,
    };
    terminal.try_to_become_hub().await?;
    let talk = async {
        if is_interactive {
            screen::print(&format!(
                "{}\n",
                msg!("chat-welcome").plain(chat.language())
            ));
            terminal.converse().await
        } else {
            terminal.answer_pipe().await
        }
    };
    let done = tokio::select! {
        done = talk => done,
        done = interrupted() => done,
    };
    match terminal.own_service {
        Some(service) => {
            let stopped = service.stop().await;
            done.and(stopped)
        }
        None => done,
    }
}

/// Says what has come up while the prompt waits, and shows the prompt again.
fn say_above_prompt(message: Msg) {
    print!("\r");
    say(message);
    print!("{PROMPT}");
    let _ = std::io::stdout().flush();
}

/// The lines of standard input that hold something.
fn input_lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        decoder
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true);
        // The decoder reads on past an end, which on a keyboard would swallow the first Ctrl+D.
        let input: Box<dyn std::io::Read> = if std::io::stdin().is_terminal() {
            Box::new(std::io::stdin())
        } else {
            Box::new(decoder.build(std::io::stdin()))
        };
        for line in std::io::BufReader::new(input).lines() {
            let Ok(line) = line else { break };
            let line = line.trim();
            if text::matches_any("exit|quit|/exit|/quit|выход", &text::fold(line)) {
                break;
            }
            if line.is_empty() {
                continue;
            }
            let Ok(()) = sender.blocking_send(line.to_owned()) else {
                break;
            };
        }
    });
    receiver
}

impl Terminal {
    async fn converse(&mut self) -> Result<()> {
        let mut lines = input_lines();
        let mut needs_prompt = true;
        loop {
            // The database may be away for a while.
            let address = ChatAddress::TERMINAL.address;
            let next = OutboxMessage::next_for(&mut self.hub.db.read(), address).await;
            if let Ok(Some(_)) = next {
                print!("\r");
                needs_prompt |= self.screen.catch_up(&self.hub).await?;
            }
            if needs_prompt {
                needs_prompt = false;
                print!("{PROMPT}");
                std::io::stdout().flush()?;
            }
            tokio::select! {
                line = lines.recv() => match line {
                    Some(line) => {
                        if let Err(error) = self.submit(line).await {
                            screen::print(&explain(error));
                        }
                        needs_prompt = true;
                    }
                    None => return Ok(()),
                },
                done = self.wait_for_news() => done?,
            }
            self.try_to_become_hub().await?;
        }
    }

    /// Each line is answered before the next is read. A number may choose among the last run's
    /// buttons.
    async fn answer_pipe(&mut self) -> Result<()> {
        let mut lines = input_lines();
        let began = self.hub.db.clock.now();
        let latest = OutboxMessage::latest(&mut self.hub.db.read(), ChatAddress::TERMINAL).await?;
        if let Some(message) = &latest {
            self.screen.offer(message);
        }
        loop {
            while self.is_busy(began).await? {
                self.screen.catch_up(&self.hub).await?;
                self.wait_for_news().await?;
                self.try_to_become_hub().await?;
            }
            self.screen.catch_up(&self.hub).await?;
            match lines.recv().await {
                Some(line) => self.submit(line).await?,
                None => return Ok(()),
            }
        }
    }

    /// Whether a turn, a trigger's or the knowledge base's job, or a task started since `began`,
    /// will go on without the person. They are read in a transaction, so that a result on its way
    /// from a task to a turn is not missed.
    async fn is_busy(&self, began: Timestamp) -> Result<bool> {
        let mut tx = self.hub.db.begin().await?;
        let scope = Scope {
            person: None,
            chat: Some(self.chat),
        };
        let tasks = Task::unfinished(&mut tx, scope).await?;
        let working = tasks
            .iter()
            .any(|task| task.created_at >= began && task.status != RunStatus::Waiting);
        let busy = working
            || TriggerJob::has_asker_in(&mut tx, self.chat).await?
            || ConnectionJob::all(&mut tx)
                .await?
                .iter()
                .any(|(_, chat)| *chat == self.chat)
            || KnowledgeJob::count_in(&mut tx, self.chat).await? > 0
            || turn::count(&mut tx, self.chat).await? > 0
            || !Task::unreported(&mut tx).await?.is_empty();
        tx.commit().await?;
        Ok(busy)
    }

    async fn submit(&mut self, text: String) -> Result<()> {
        let mut tx = self.hub.db.begin().await?;
        let chat = Chat::load(&mut tx, self.chat).await?;
        let Some(text) = bot_commands::without_secrets(
            &self.hub,
            &mut tx,
            &chat,
            &text,
            MessageSource::default(),
        )
        .await?
        else {
            return tx.commit().await;
        };
        let input = self.screen.input(text);
        match bot_commands::handle(&self.hub, &mut tx, chat, input).await {
            Ok(Handled::Done) => {}
            Ok(Handled::Refused(reason)) => screen::print(&reason),
            Err(error) => {
                tracing::error!("an input could not be handled: {error:#}");
                say(msg!("input-failed"));
                return Ok(());
            }
        }
        tx.commit().await
    }

    async fn wait_for_news(&mut self) -> Result<()> {
        let failure = async {
            match &mut self.own_service {
                Some(service) => service.failure().await,
                None => std::future::pending().await,
            }
        };
        let for_terminal = Wake::Outbox(ChatAddress::TERMINAL.address);
        tokio::select! {
            () = self.wakes.next(|wake| (wake == for_terminal).then_some(())) => Ok(()),
            () = tokio::time::sleep(POLL_INTERVAL) => Ok(()),
            error = failure => Err(error),
        }
    }

    /// Starts the hub's workers here if no other process runs them. A piped chat ends soon, so it
    /// leaves Telegram and HTTP alone.
    async fn try_to_become_hub(&mut self) -> Result<()> {
        let now = self.hub.db.clock.steady();
        if self.own_service.is_some() || now.since(self.lock_tried_at) < SECOND {
            return Ok(());
        }
        let is_first_try = self.lock_tried_at == Timestamp(0);
        self.lock_tried_at = now;
        let lock = match ProcessLock::take_first(&self.hub.config.database).await {
            Ok(Some(lock)) => lock,
            Err(error) if is_first_try => return Err(error),
            Ok(None) | Err(_) => return Ok(()),
        };
        let service = Service::with_lock(self.hub.clone(), lock).await?;
        let service = self.own_service.insert(service);
        if self.is_interactive {
            let opened = service.open_endpoints(say_above_prompt).await;
            if let Err(error) = opened {
                screen::print(&explain(error));
            }
        }
        Ok(())
    }
}
