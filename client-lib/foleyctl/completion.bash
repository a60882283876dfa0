# bash completion for foleyctl

_foleyctl()
{
    local word=${COMP_WORDS[COMP_CWORD]} command='' socket=() words=() i IFS=$'\n'
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == --socket ]]; then
            socket=(--socket "${COMP_WORDS[++i]}")
        elif [[ -z $command && ${COMP_WORDS[i]} != -* ]]; then
            command=${COMP_WORDS[i]}
        elif [[ $command == run && ${COMP_WORDS[i]} == --name ]]; then
            ((++i < COMP_CWORD)) || command=name
        elif [[ $command == run && ${COMP_WORDS[i]} != -* ]]; then
            command=arguments
        elif [[ ${COMP_WORDS[i]} != -* ]]; then
            words+=("${COMP_WORDS[i]//\\/}")
        fi
    done
    local choices=()
    case $command:$word in
    :-*) choices=(--socket --help --version) ;;
    :*) choices=(run status top clients voices monitor volume volumes forget mute unmute solo unsolo trim trims untrim
        stop disconnect readmit devices device hrtf restart record play test) ;;
    run:-*) choices=(--name --) ;;
    run:*) mapfile -t choices < <(compgen -c -- "$word") ;;
    play:-*) choices=(--loop --stream --gain --pitch --position --name) ;;
    record:-*) choices=(--seconds) ;;
    status:*) choices=(--check --json) ;;
    clients:* | devices:* | volumes:* | forget:-* | voices:-* | monitor:-* | volume:-* | trim:-*) choices=(--json) ;;
    trims:-*) choices=(--code --json) ;;
    hrtf:*) choices=(auto on off) ;;
    device:*) mapfile -t choices < <(echo default; "$1" "${socket[@]}" devices 2>/dev/null | sed -n 's/^[* ] [0-9]*  //p') ;;
    forget:*)
        mapfile -t choices < <("$1" "${socket[@]}" volumes --json 2>/dev/null | sed -n 's/^    "client": "\(.*\)",$/\1/p') ;;
    readmit:*)
        mapfile -t choices < <("$1" "${socket[@]}" clients 2>/dev/null | sed -n 's/ (pid [0-9]*) has been disconnected;.*//p') ;;
    voices:* | monitor:* | volume:* | mute:* | unmute:* | solo:* | unsolo:* | trim:* | trims:* | untrim:* | stop:* | disconnect:*)
        case ${#words[@]}:$command in
        0:*) mapfile -t choices < <("$1" "${socket[@]}" clients --json 2>/dev/null | sed -n 's/^    "name": "\(.*\)",$/\1/p') ;;
        1:stop)
            mapfile -t choices < <("$1" "${socket[@]}" voices --json -- "${words[0]}" 2>/dev/null |
                sed -n 's/^    "name": "\(.*\)",$/\1/p') ;;
        1:*mute | 1:*solo | 1:*trim)
            mapfile -t choices < <("$1" "${socket[@]}" clients --json 2>/dev/null | client=${words[0]} awk -F '"' '
                /^    "name"/ { own = $4 == ENVIRON["client"] } own && /^        "name"/ && $4 != "" { print $4 }') ;;
        2:mute | 2:solo) choices=(on off toggle) ;;
        esac ;;
    esac
    # Names come from other programs, so they are quoted to keep the shell from expanding them.
    COMPREPLY=()
    for i in "${choices[@]}"; do
        [[ $i != "$word"* ]] || COMPREPLY+=("$(printf %q "$i")")
    done
}

complete -o default -F _foleyctl foleyctl
