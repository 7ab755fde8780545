-- Words arrive stemmed, in English or Russian, and are taken as they are whatever the database's locale.
ALTER TABLE fragments ADD COLUMN words TSVECTOR GENERATED ALWAYS AS (array_to_tsvector(string_to_array(stems, ' '))) STORED;
CREATE INDEX fragments_words ON fragments USING GIN (words);
