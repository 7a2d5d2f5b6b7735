"""The texts inside a chapter's Markdown."""

import re


def parse_fences(markdown):
    """Return the `name: text` lines of each figure, experiment and exercise, by its name."""
    pattern = r"^```(?:figure|experiment|exercise) (\S+)\n(.*?)```"
    return {
        name: dict(re.findall(r"^(.+?): (.*)", re.sub(r"\n +", " ", body), re.M))
        for name, body in re.findall(pattern, markdown, re.M | re.S)
    }
