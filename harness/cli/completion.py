"""Tab completion. Hydra's own knows only commands of the form `python script.py`."""

import os
import re
from pathlib import Path

BASH_SCRIPT = """\
harness_completion() {
    if [[ $COMP_LINE == *" -m harness "* ]]; then
        local choices=$(COMP_LINE=$COMP_LINE "${COMP_WORDS[0]}" -m harness -sc query=bash 2>/dev/null)
        COMPREPLY=($(compgen -W "$choices" -- "${COMP_LINE##* }"))
    else
        hydra_bash_completion
    fi
}
complete -o nospace -o default -F harness_completion python python3"""


def prepare_query() -> list[Path]:
    """Reword the line that is being completed for Hydra, and return the plugin folders that it names."""
    line = re.sub(r"^.*?-m\s+harness\b", "harness", os.environ.get("COMP_LINE", "harness "), count=1)
    flag = re.compile(r"\s(?:--config-dir|-cd)[=\s]+(\S+)")
    os.environ["COMP_LINE"] = re.sub(r"\s(-m|--multirun)(?=\s)", "", flag.sub("", line))
    return [Path(folder).expanduser().resolve() for folder in flag.findall(line)]
