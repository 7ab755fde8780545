-- Words arrive stemmed, in English or Russian.
CREATE VIRTUAL TABLE fragment_words USING fts5 (stems, content = 'fragments', content_rowid = 'id', tokenize = 'unicode61 remove_diacritics 0');

CREATE TRIGGER fragment_added AFTER INSERT ON fragments BEGIN
    INSERT INTO fragment_words (rowid, stems) VALUES (new.id, new.stems);
END;

CREATE TRIGGER fragment_removed AFTER DELETE ON fragments BEGIN
    INSERT INTO fragment_words (fragment_words, rowid, stems) VALUES ('delete', old.id, old.stems);
END;
