complete -c replacetext -s s -l search -d 'A Java regex to find, or text with --strategy literal' -r
complete -c replacetext -s r -l replacement -d 'What to put in its place; may hold $1 and ${...}' -r
complete -c replacetext -l prepend -d 'Put this before each line, or before the entire text' -r
complete -c replacetext -l append -d 'Put this after each line, or after the entire text' -r
complete -c replacetext -l strategy -d 'regex, literal, prepend, append, surround, always or substitute-variables' -r -f -a "regex\t''
literal\t''
prepend\t''
append\t''
surround\t''
always\t''
substitute-variables\t''"
complete -c replacetext -l mode -d 'Work by line or on the entire text' -r -f -a "line\t''
entire\t''"
complete -c replacetext -l lines -d 'all, first, last, except-first or except-last' -r -f -a "all\t''
first\t''
last\t''
except-first\t''
except-last\t''"
complete -c replacetext -l charset -d 'The encoding [default: UTF-8, or by byte order mark]' -r
complete -c replacetext -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c replacetext -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c replacetext -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c replacetext -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c replacetext -l failure -d 'Keep what fails in this folder' -r
complete -c replacetext -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c replacetext -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c replacetext -l match-eol -d 'Let the search see line ends, as NiFi does'
complete -c replacetext -s i -l in-place -d 'Replace each FILE by its result'
complete -c replacetext -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c replacetext -s P -l plain -d 'Write content alone, whatever the input is'
complete -c replacetext -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c replacetext -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c replacetext -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c replacetext -s h -l help -d 'Print help; --help has every option, and examples'
complete -c replacetext -s V -l version -d 'Print the version'
