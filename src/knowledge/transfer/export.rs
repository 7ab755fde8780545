//! Exporting: a folder or a ZIP of Markdown with relative links, which other programs read and an
//! import takes back whole.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    folder_of,
    front_matter::{ExportMetadata, FrontMatter},
    paths,
};
use crate::{
    knowledge::{
        Item, ItemKind, ProjectAccess, files, links,
        outline::{self, OutlineEntry},
    },
    store::{Conn, Json, ids::ItemId},
    text,
    wording::locale::Msg,
};

const MAX_NAME: usize = 120;

/// A name that every file system takes, and that an import does not pass over.
fn safe(title: &str) -> String {
    let options = sanitize_filename::Options {
        windows: true,
        truncate: true,
        replacement: "-",
    };
    let name = sanitize_filename::sanitize_with_options(
        text::head(title, MAX_NAME)
            .trim()
            .trim_start_matches(['.', '_']),
        options,
    );
    if name.is_empty() || name == "node_modules" {
        format!("-{name}")
    } else {
        paths::composed(&name)
    }
}

/// Each has a folder of its own, so that two of one name both keep it.
pub(super) fn file_path(file: &OutlineEntry) -> String {
    let (stem, extension) = file.title.rsplit_once('.').unwrap_or((&file.title, ""));
    format!("_files/{}/{}.{extension}", file.id, safe(stem))
}

/// Where each item goes.
pub(super) async fn lay_out(
    conn: &mut Conn,
    access: &ProjectAccess,
) -> Result<BTreeMap<ItemId, String>> {
    let mut under: HashMap<(Option<&str>, Option<ItemId>), Vec<OutlineEntry>> = HashMap::new();
    for kind in [
        ItemKind::Page,
        ItemKind::Task,
        ItemKind::Template,
        ItemKind::Document,
    ] {
        for heading in outline::all(conn, access, kind).await? {
            under
                .entry((
                    folder_of(kind),
                    heading.parent.filter(|_| kind == ItemKind::Page),
                ))
                .or_default()
                .push(heading);
        }
    }
    let mut places: BTreeMap<ItemId, String> = outline::all(conn, access, ItemKind::File)
        .await?
        .iter()
        .map(|file| (file.id, file_path(file)))
        .collect();
    let mut next: Vec<_> = under
        .keys()
        .filter(|(_, parent)| parent.is_none())
        .map(|key| {
            (
                *key,
                key.0.map(|folder| format!("{folder}/")).unwrap_or_default(),
            )
        })
        .collect();
    while let Some((key, folder)) = next.pop() {
        let mut taken = std::collections::HashSet::new();
        for heading in under.remove(&key).unwrap_or_default() {
            let mut name = safe(&heading.title);
            while !taken.insert(text::fold(&name)) {
                name += &format!(" ({})", heading.id);
            }
            places.insert(heading.id, format!("{folder}{name}.md"));
            next.push(((None, Some(heading.id)), format!("{folder}{name}/")));
        }
    }
    Ok(places)
}

enum ExportTarget<'a> {
    Folder(&'a Path),
    Zip(Box<ZipWriter<File>>),
}

impl ExportTarget<'_> {
    /// A path that ends in `.zip` is an archive. Nothing is overwritten.
    fn open(path: &Path) -> Result<ExportTarget<'_>> {
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
            && !path.is_dir()
        {
            let made = std::fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| File::create_new(path));
            return Ok(ExportTarget::Zip(Box::new(ZipWriter::new(
                made.map_err(|error| unusable(path, error))?,
            ))));
        } else if std::fs::read_dir(path).is_ok_and(|mut inside| inside.next().is_some()) {
            refuse!("export-not-empty", path = path.display().to_string());
        }
        Ok(ExportTarget::Folder(path))
    }

    fn write(&mut self, place: &str, bytes: &[u8]) -> io::Result<()> {
        match self {
            ExportTarget::Folder(folder) => {
                let file = folder.join(place);
                std::fs::create_dir_all(file.parent().unwrap_or(folder))?;
                std::fs::write(file, bytes)
            }
            ExportTarget::Zip(zip) => {
                zip.start_file(place, SimpleFileOptions::default())?;
                zip.write_all(bytes)
            }
        }
    }
}

fn unusable(path: &Path, error: io::Error) -> Msg {
    msg!(
        "file-unusable",
        path = path.display().to_string(),
        cause = error.to_string()
    )
}

/// Returns how many items it wrote. Versions and the bin stay in the hub.
pub async fn export(
    conn: &mut Conn,
    home: &Path,
    access: &ProjectAccess,
    path: &Path,
) -> Result<usize> {
    let places = lay_out(conn, access).await?;
    let mut target = ExportTarget::open(path)?;
    for (id, place) in &places {
        let Some(Item {
            version,
            doc: Json(doc),
            ..
        }) = Item::find(conn, access, *id).await?
        else {
            continue;
        };
        let bytes = match doc.kind {
            ItemKind::File => std::fs::read(files::path(home, &doc))?,
            kind => {
                let from = doc
                    .parent
                    .filter(|_| kind != ItemKind::Page)
                    .and_then(|page| places.get(&page).cloned());
                let own = ExportMetadata {
                    project: access.project.mark.clone(),
                    id: *id,
                    version,
                    kind,
                    status: doc.status,
                    note: doc.note.clone(),
                    from,
                };
                let way = |link: links::ItemLink| {
                    links::target(link.address).and_then(|(to, anchor)| {
                        Some(paths::relative(place, places.get(&to)?) + anchor)
                    })
                };
                format!(
                    "{}{}\n",
                    FrontMatter::write(&doc, &own)?,
                    links::readdress(&doc.content, way)
                )
                .into_bytes()
            }
        };
        target
            .write(place, &bytes)
            .map_err(|error| unusable(&path.join(place), error))?;
    }
    if let ExportTarget::Zip(zip) = target {
        zip.finish().map_err(|error| unusable(path, error.into()))?;
    }
    Ok(places.len())
}
