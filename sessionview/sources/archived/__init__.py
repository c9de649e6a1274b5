"""The archive as a source. It is user data, and every later release must open this layout:

    configs/NAME/               what was archived from one config folder, laid out as that folder is:
        origin                      the config folder's path, from `~` where possible
        projects/DIR/ID.jsonl       a session, with its original's modification time
        projects/DIR/ID/...         its subagents and persisted outputs
        projects/DIR/agent-*.jsonl  its subagents, where the agent stored them so
        file-history/ID/...         its checkpoints
        tasks/ID/..., plans/ID/...  its tasks, and the files of `plans/` that it names
        superseded/TIME/DIR/...     versions that a rewritten original displaced
    projects/, superseded/      the same, from 0.1, which did not record the config folder. These are listed with
                                any, and a session moves to `configs/` once its original is archived again
    superseded/TIME/examined    empty; turns that 0.1 displaced to here have been put back
    removed/ID                  empty; the user took this session out, and it is copied again only when named
    lock                        held by whoever is changing the archive; not data

DIR is the name of the folder that last held the original. There is no manifest: the files are all there is. A copy is
its original byte for byte, unless the original has lost messages: the copy then holds both. Folders are 0700 and files
0600.
"""

from sessionview.sources.archived.source import ArchiveSource, archives_for

__all__ = ["ArchiveSource", "archives_for"]
