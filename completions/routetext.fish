complete -c routetext -l mode -d 'Route lines, or the entire FlowFile' -r -f -a "line\t''
entire\t''"
complete -c routetext -l match -d 'What a PATTERN is; see --help' -r -f -a "contains-regex\t''
matches-regex\t''
contains\t''
starts-with\t''
ends-with\t''
equals\t''
satisfies\t''"
complete -c routetext -l group -d 'Group lines by what this regex captures' -r
complete -c routetext -l require -d 'Have one relationship, matched, for what matches all patterns or any' -r -f -a "all\t''
any\t''"
complete -c routetext -l charset -d 'The encoding [default: UTF-8, or by byte order mark]' -r
complete -c routetext -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c routetext -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c routetext -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c routetext -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c routetext -l failure -d 'Keep what fails in this folder' -r
complete -c routetext -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c routetext -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c routetext -l ignore-case -d 'Ignore letter case'
complete -c routetext -l no-trim -d 'Test each line with the white space around it'
complete -c routetext -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c routetext -s P -l plain -d 'Write content alone, whatever the input is'
complete -c routetext -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c routetext -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c routetext -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c routetext -s h -l help -d 'Print help; --help has every option, and examples'
complete -c routetext -s V -l version -d 'Print the version'
