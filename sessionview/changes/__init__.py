"""What sessions did to files, for all agents.

effects, steps, commands    a part's blocks as edits, sights and doubts of single files
shelf                       their texts, which a large session keeps out of memory
gathering                   a session's steps in time order, and its summary
replay, placing, lines      one file's steps, played on what is known of its lines
undoing                     what a whole file tells of its earlier versions
net, patch                  first state against last, and that in git's format
versions, locating          a whole file as it stood, and which session and path are meant
blame, matching             the edit behind each line on disk, by content alone
"""
