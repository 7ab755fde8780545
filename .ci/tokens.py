"""Prints the tokens that the makers' library gives each text: `tokens.py TOKENIZER_FILE TEXTS_FILE`, both in JSON."""

import json
import sys
from pathlib import Path

from tokenizers import Tokenizer

tokenizer = Tokenizer.from_file(sys.argv[1]).compile()
texts: list[str] = json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
print(json.dumps([tokenizer.encode(text).ids for text in texts]))
