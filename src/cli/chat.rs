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
    bot_commands::{self, Handled},
    briefing::review,
    chat::turn::{self},
    config::Config,
    hub::Hub,
    knowledge::jobs::KnowledgeJob,
    run::RunStatus,
    service::Service,
    store::{ProcessLock, Wake, Wakes, ids::ChatId},
    team::Person,
    text,
    time::clock::{Clock, SECOND, Timestamp},
    triggers::TriggerJob,
    wording::locale::Language,
    work::Task,
};

/// How often the rows are read for what another process has written.
const LOOK: Duration = Duration::from_millis(200);

struct Terminal {
    hub: Arc<Hub>,
    chat: ChatId,
    screen: Screen,
    wakes: Wakes,
    own: Option<Service>,
    tried_lock: Timestamp,
    interactive: bool,
}

pub async fn run(config: Config) -> Result<()> {
    let hub = Hub::open(config, Clock::System).await?;
    let mut tx = hub.db.begin().await?;
    let owner = Person::first_owner(&mut tx, hub.config.zone, Language::of_terminal()).await?;
    review::provide(&mut tx).await?;
    let chat = Chat::open(&mut tx, owner, ChatAddress::TERMINAL).await?;
    tx.commit().await?;

    let wakes = hub.db.listen();
    let interactive = std::io::stdin().is_terminal();
    let mut terminal = Terminal {
        hub,
        chat: chat.id,
        screen: Screen::default(),
        wakes,
        own: None,
        tried_lock: Timestamp(0),
        interactive,
    };
    terminal.become_hub().await?;
    let talk = async {
        if interactive {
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
    match terminal.own {
        Some(service) => done.and(service.stop().await),
        None => done,
    }
}

/// The lines of standard input that hold something.
fn lines() -> mpsc::Receiver<String> {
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
        let lines = std::io::BufReader::new(input).lines().map_while(Result::ok);
        let lines = lines.take_while(|line| {
            !text::matches_any("exit|quit|/exit|/quit|выход", &text::fold(line.trim()))
        });
        lines
            .filter(|line| !line.trim().is_empty())
            .try_for_each(|line| sender.blocking_send(line.trim().to_owned()))
    });
    receiver
}

impl Terminal {
    async fn converse(&mut self) -> Result<()> {
        let mut lines = lines();
        let mut prompt = true;
        loop {
            // The database may be away for a while.
            if let Ok(Some(_)) =
                OutboxMessage::next_for(&mut self.hub.db.read(), ChatAddress::TERMINAL.address)
                    .await
            {
                print!("\r");
                prompt |= self.screen.catch_up(&self.hub).await?;
            }
            if std::mem::take(&mut prompt) {
                print!("> ");
                std::io::stdout().flush()?;
            }
            tokio::select! {
                line = lines.recv() => match line {
                    Some(line) => {
                        self.submit(line).await.unwrap_or_else(|error| screen::print(&explain(error)));
                        prompt = true;
                    }
                    None => return Ok(()),
                },
                done = self.pause() => done?,
            }
            self.become_hub().await?;
        }
    }

    /// Each line is answered before the next is read. A number may choose among the last run's
    /// buttons.
    async fn answer_pipe(&mut self) -> Result<()> {
        let mut lines = lines();
        let began = self.hub.db.clock.now();
        OutboxMessage::latest(&mut self.hub.db.read(), ChatAddress::TERMINAL)
            .await?
            .inspect(|message| self.screen.offer(message));
        loop {
            while self.is_busy(began).await? {
                self.screen.catch_up(&self.hub).await?;
                self.pause().await?;
                self.become_hub().await?;
            }
            self.screen.catch_up(&self.hub).await?;
            match lines.recv().await {
                Some(line) => self.submit(line).await?,
                None => return Ok(()),
            }
        }
    }

    /// Whether a turn, an errand, or a task started since `began`, will go on without the person.
    /// Read in a transaction, so that a result on its way from a task to a turn is not missed.
    async fn is_busy(&self, began: Timestamp) -> Result<bool> {
        let mut tx = self.hub.db.begin().await?;
        let tasks = Task::unfinished(
            &mut tx,
            Scope {
                person: None,
                chat: Some(self.chat),
            },
        )
        .await?;
        let working = tasks
            .iter()
            .any(|task| task.created_at >= began && task.status != RunStatus::Waiting);
        let busy = working
            || TriggerJob::is_awaited_in(&mut tx, self.chat).await?
            || KnowledgeJob::count_in(&mut tx, self.chat).await? > 0
            || turn::count(&mut tx, self.chat).await? > 0
            || !Task::unreported(&mut tx).await?.is_empty();
        tx.commit().await.map(|()| busy)
    }

    async fn submit(&mut self, text: String) -> Result<()> {
        let input = self.screen.input(text);
        let mut tx = self.hub.db.begin().await?;
        let chat = Chat::load(&mut tx, self.chat).await?;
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

    async fn pause(&mut self) -> Result<()> {
        let failure = async {
            match &mut self.own {
                Some(service) => service.failure().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = self.wakes.next(|wake| (wake == Wake::Outbox(ChatAddress::TERMINAL.address)).then_some(())) => Ok(()),
            () = tokio::time::sleep(LOOK) => Ok(()),
            error = failure => Err(error),
        }
    }

    /// A piped chat ends soon, so it leaves Telegram and HTTP alone.
    async fn become_hub(&mut self) -> Result<()> {
        let now = self.hub.db.clock.steady();
        if self.own.is_some() || now.since(self.tried_lock) < SECOND {
            return Ok(());
        }
        let is_first_try = std::mem::replace(&mut self.tried_lock, now) == Timestamp(0);
        let lock = ProcessLock::take_first(&self.hub.config.database).await;
        if let Some(lock) = if is_first_try {
            lock?
        } else {
            lock.unwrap_or(None)
        } {
            let service = self
                .own
                .insert(Service::seated(self.hub.clone(), lock).await?);
            if self.interactive
                && let Err(error) = service.open_endpoints(say).await
            {
                screen::print(&explain(error));
            }
        }
        Ok(())
    }
}
