complete -c evaluatejsonpath -l content -d 'Replace the content with the result of this path' -r
complete -c evaluatejsonpath -l return-type -d 'Whether a result may be an array or object [default: auto]' -r -f -a "auto\t'json for --content, scalar for attributes'
json\t'Any result will do'
scalar\t'An array or object fails the FlowFile'"
complete -c evaluatejsonpath -l not-found -d 'What to do about a path that is not found [default: ignore]' -r -f -a "ignore\t'Set the attribute to empty text'
warn\t'As ignore, with a warning'
skip\t'Leave the attribute as it is'"
complete -c evaluatejsonpath -l null -d 'What a result that is null becomes [default: empty]' -r -f -a "empty\t''
null\t''"
complete -c evaluatejsonpath -l unmatched -d 'Keep FlowFiles in which --content finds nothing in this folder, rather than fail them' -r -F
complete -c evaluatejsonpath -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c evaluatejsonpath -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c evaluatejsonpath -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c evaluatejsonpath -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c evaluatejsonpath -l failure -d 'Keep what fails in this folder' -r
complete -c evaluatejsonpath -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c evaluatejsonpath -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c evaluatejsonpath -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c evaluatejsonpath -s P -l plain -d 'Write content alone, whatever the input is'
complete -c evaluatejsonpath -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c evaluatejsonpath -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c evaluatejsonpath -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c evaluatejsonpath -s h -l help -d 'Print help; --help has every option, and examples'
complete -c evaluatejsonpath -s V -l version -d 'Print the version'
