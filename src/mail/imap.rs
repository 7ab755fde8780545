//! A session with an IMAP server. Reading opens folders read-only and peeks, so nothing is marked.

use std::{fmt::Debug, time::Duration};

use anyhow::Result;
use async_imap::{
    Authenticator, Client, Session,
    error::Error as ImapError,
    extensions::idle::IdleResponse,
    types::{Capabilities, Fetch, Flag, UnsolicitedResponse},
};
use futures::TryStreamExt;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite},
    net::TcpStream,
    sync::OnceCell,
};
use tokio_rustls::TlsConnector;

use super::{
    Letter, LetterPlace, MailAccess, MailServer,
    folder::SelectedFolder,
    server::{LinkSecurity, SIGN_IN_TIME, is_over_quota},
};
use crate::{
    security::{
        login::{Login, LoginProof},
        tls,
    },
    text,
    time::clock::{MINUTE, Timestamp},
    wording::locale::Msg,
};

/// A server that has sent this much in one session is cut off.
const MAX_SESSION_BYTES: u64 = 200 << 20;
/// A letter with 25 MB attached is about 35. Of a larger one only the start is read.
const MAX_LETTER_MB: u32 = 40;
/// Routers forget a link that has been silent for longer.
const IDLE_TIME: Duration = MINUTE.saturating_mul(4);
const HEADERS: &str = "FROM TO CC REPLY-TO SUBJECT DATE MESSAGE-ID REFERENCES IN-REPLY-TO AUTO-SUBMITTED X-AUTOREPLY PRECEDENCE \
    CONTENT-TYPE CONTENT-TRANSFER-ENCODING";

pub(super) trait Duplex: AsyncRead + AsyncWrite + Unpin + Debug + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Debug + Send> Duplex for T {}

/// A mailbox that has been signed in to.
pub struct Mailbox {
    pub(super) session: Session<Box<dyn Duplex>>,
    pub(super) capabilities: Capabilities,
    pub(super) server: MailServer,
    /// Whether the server has told of a new letter in the middle of a search.
    pub(super) has_news: bool,
}

/// A letter in a folder.
pub struct StoredLetter {
    pub place: LetterPlace,
    pub folder: String,
    /// By the server's clock.
    pub received_at: Timestamp,
    pub is_unread: bool,
    pub size: u32,
    pub letter: Letter,
}

impl Mailbox {
    pub async fn open(access: &MailAccess) -> Result<Mailbox> {
        let server = &access.account.imap;
        let opening = async {
            let client = connect(access).await?;
            let mut session = sign_in(client, &access.login, server).await?;
            let capabilities = session
                .capabilities()
                .await
                .map_err(|error| failure(server, error))?;
            Ok(Mailbox {
                session,
                capabilities,
                server: server.clone(),
                has_news: false,
            })
        };
        server.within(SIGN_IN_TIME, opening).await
    }

    /// Explains the errors of this session's commands.
    pub(super) fn explainer(&self) -> impl Fn(ImapError) -> Msg + Send + Sync + use<> {
        let server = self.server.clone();
        move |error| failure(&server, error)
    }

    pub(super) async fn fetch(&mut self, uids: &[u32], items: &str) -> Result<Vec<Fetch>> {
        if uids.is_empty() {
            return Ok(Vec::new());
        }
        let explain = self.explainer();
        let answers = self
            .session
            .uid_fetch(uid_set(uids), items)
            .await
            .map_err(&explain)?;
        let mut fetched: Vec<Fetch> = answers.try_collect().await.map_err(explain)?;
        // A server also tells of flags that others have changed.
        fetched.retain(|one| {
            one.internal_date().is_some() && one.uid.is_some_and(|uid| uids.contains(&uid))
        });
        fetched.sort_by_key(|one| one.uid);
        Ok(fetched)
    }

    /// The headers of these letters, and the first `bytes` of each one's body.
    pub(super) async fn beginnings(
        &mut self,
        folder: &SelectedFolder,
        uids: &[u32],
        bytes: usize,
    ) -> Result<Vec<StoredLetter>> {
        let items = format!(
            "(UID FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER.FIELDS ({HEADERS})] BODY.PEEK[TEXT]<0.{bytes}>)"
        );
        let read = |fetched: &Fetch| {
            let raw = [
                fetched.header().unwrap_or_default(),
                fetched.text().unwrap_or_default(),
            ]
            .concat();
            stored(folder, fetched, Letter::parse(&raw))
        };
        Ok(self.fetch(uids, &items).await?.iter().map(read).collect())
    }

    /// With `is_whole`, its attachments too, unless it is too large.
    pub async fn read(&mut self, place: &LetterPlace, is_whole: bool) -> Result<StoredLetter> {
        let folder = self.open_place(place, false).await?;
        let beginning = self
            .beginnings(&folder, &[place.uid], 256 << 10)
            .await?
            .pop();
        let beginning = beginning.ok_or(msg!("mail-gone"))?;
        if !is_whole || beginning.is_too_large() {
            return Ok(beginning);
        }
        let whole = self
            .fetch(&[place.uid], "(UID INTERNALDATE BODY.PEEK[])")
            .await?
            .pop();
        let whole = whole.ok_or(msg!("mail-gone"))?;
        let parse = move || Letter::parse(whole.body().unwrap_or_default());
        Ok(StoredLetter {
            letter: tokio::task::spawn_blocking(parse).await?,
            ..beginning
        })
    }

    /// Drops what the server has told unasked, before a look that will see it all.
    pub(super) fn forget_news(&mut self) {
        self.has_news = false;
        while self.session.unsolicited_responses.try_recv().is_ok() {}
    }

    /// Returns when the open folder may have changed. A server that cannot tell is left for a minute.
    pub async fn wait_for_news(self) -> Result<Mailbox> {
        let explain = self.explainer();
        let told = self.session.unsolicited_responses.clone();
        let has_been_told = || {
            std::iter::from_fn(|| told.try_recv().ok())
                .any(|news| matches!(news, UnsolicitedResponse::Exists(_)))
        };
        if self.has_news || has_been_told() {
            return Ok(self);
        }
        if !self.capabilities.has_str("IDLE") {
            tokio::time::sleep(MINUTE).await;
            return Ok(self);
        }

        let mut idle = self.session.idle();
        let beginning = async { Ok(idle.init().await.map_err(&explain)?) };
        self.server.within(SIGN_IN_TIME, beginning).await?;
        if !has_been_told() {
            let (news, _interrupter) = idle.wait();
            if let Ok(news) = tokio::time::timeout(IDLE_TIME, news).await
                && news.map_err(&explain)? == IdleResponse::ManualInterrupt
            {
                return Err(explain(ImapError::ConnectionLost).into());
            }
        }
        let ending = async { Ok(idle.done().await.map_err(&explain)?) };
        let session = self.server.within(SIGN_IN_TIME, ending).await?;
        Ok(Mailbox { session, ..self })
    }
}

impl StoredLetter {
    pub fn is_too_large(&self) -> bool {
        self.size > MAX_LETTER_MB << 20
    }
}

fn stored(folder: &SelectedFolder, fetched: &Fetch, letter: Letter) -> StoredLetter {
    StoredLetter {
        place: folder.place_of(fetched.uid.unwrap_or_default()),
        folder: folder.folder.name.clone(),
        received_at: fetched
            .internal_date()
            .map(Timestamp::from)
            .unwrap_or_default(),
        is_unread: !fetched.flags().any(|flag| flag == Flag::Seen),
        size: fetched.size.unwrap_or_default(),
        letter,
    }
}

pub(super) fn uid_set(uids: &[u32]) -> String {
    uids.iter()
        .map(u32::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

async fn connect(access: &MailAccess) -> Result<Client<Box<dyn Duplex>>> {
    let server = &access.account.imap;
    let addresses = server.addresses(&access.allow_local).await?;
    let link = TcpStream::connect(&addresses[..])
        .await
        .map_err(|error| server.failure(&error))?;
    link.set_nodelay(true)?;
    let mut client = match server.security {
        LinkSecurity::Tls => client_on(encrypted(server, link).await?),
        LinkSecurity::StartTls | LinkSecurity::Plain => client_on(link),
    };
    client
        .read_response()
        .await
        .map_err(|error| server.failure(&error))?;
    if server.security != LinkSecurity::StartTls {
        return Ok(client);
    }
    if client
        .run_command_and_check_ok("STARTTLS", None)
        .await
        .is_err()
    {
        refuse!("connection-needs-tls", place = server.place());
    }
    Ok(client_on(encrypted(server, client.into_inner()).await?))
}

fn client_on(link: impl Duplex + 'static) -> Client<Box<dyn Duplex>> {
    let (reading, writing) = tokio::io::split(link);
    Client::new(Box::new(tokio::io::join(
        reading.take(MAX_SESSION_BYTES),
        writing,
    )))
}

async fn encrypted(
    server: &MailServer,
    link: impl Duplex + 'static,
) -> Result<impl Duplex + 'static> {
    static CONNECTOR: OnceCell<TlsConnector> = OnceCell::const_new();
    let build = async || tls::client_config().map(TlsConnector::from);
    let name = server
        .host
        .clone()
        .try_into()
        .map_err(|error| server.failure(&error))?;
    let secured = CONNECTOR
        .get_or_try_init(build)
        .await?
        .connect(name, link)
        .await;
    Ok(secured.map_err(|error| server.failure(&error))?)
}

async fn sign_in(
    client: Client<Box<dyn Duplex>>,
    login: &Login,
    server: &MailServer,
) -> Result<Session<Box<dyn Duplex>>, Msg> {
    let session = match &login.proof {
        LoginProof::Token(token) => {
            let answer = format!("user={}\x01auth=Bearer {token}\x01\x01", login.user);
            client.authenticate("XOAUTH2", SingleAnswer(answer)).await
        }
        LoginProof::Password(password) => client.login(&login.user, password).await,
        LoginProof::None => return Err(msg!("connection-unfinished")),
    };
    let is_passing = |answer: &str| {
        pattern!(r"(?i)unavailable|temporar|try (again )?later|too many").is_match(answer)
    };
    session.map_err(|(error, _)| match error {
        ImapError::No(answer) | ImapError::Bad(answer) if !is_passing(&answer) => {
            login.refused(own_words(&answer))
        }
        ImapError::Validate(_) => login.refused(""),
        other => server.failure(&other),
    })
}

/// Answers the first challenge. A second one is a refusal, which an empty answer ends.
struct SingleAnswer(String);

impl Authenticator for SingleAnswer {
    type Response = String;

    fn process(&mut self, _: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

/// The library wraps what the server said in its own notation.
fn own_words(answer: &str) -> &str {
    let quoted = answer.split_once("info: Some(\"");
    quoted.map_or(answer, |(_, words)| words.trim_end_matches("\")"))
}

fn failure(server: &MailServer, error: ImapError) -> Msg {
    match error {
        ImapError::No(answer) if is_over_quota(&answer) => msg!("mailbox-full"),
        ImapError::No(answer) | ImapError::Bad(answer) => {
            msg!("mail-refused", answer = text::line(own_words(&answer), 200))
        }
        other => server.failure(&other),
    }
}
