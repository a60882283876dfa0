# bash completion for foleyctl

_foleyctl()
{
    local word=${COMP_WORDS[COMP_CWORD]} command='' socket=() i IFS=$'\n'
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == --socket ]]; then
            socket=(--socket "${COMP_WORDS[++i]}")
        elif [[ -z $command && ${COMP_WORDS[i]} != -* ]]; then
            command=${COMP_WORDS[i]}
        elif [[ $command == run && ${COMP_WORDS[i]} == --name ]]; then
            ((++i < COMP_CWORD)) || command=name
        elif [[ $command == run && ${COMP_WORDS[i]} != -* ]]; then
            command=arguments
        fi
    done
    local choices=()
    case $command:$word in
    :-*) choices=(--socket --help --version) ;;
    :*) choices=(run status top clients voices monitor volume volumes forget mute unmute devices device hrtf restart record play test) ;;
    run:-*) choices=(--name --) ;;
    run:*) mapfile -t choices < <(compgen -c -- "$word") ;;
    play:-*) choices=(--loop --stream --gain --pitch --position --name) ;;
    record:-*) choices=(--seconds) ;;
    status:*) choices=(--check --json) ;;
    clients:* | devices:* | volumes:* | forget:-* | voices:-* | monitor:-* | volume:-*) choices=(--json) ;;
    hrtf:*) choices=(auto on off) ;;
    device:*) mapfile -t choices < <(echo default; "$1" "${socket[@]}" devices 2>/dev/null | sed -n 's/^[* ] [0-9]*  //p') ;;
    forget:*)
        mapfile -t choices < <("$1" "${socket[@]}" volumes --json 2>/dev/null | sed -n 's/^    "client": "\(.*\)",$/\1/p') ;;
    voices:* | monitor:* | volume:* | mute:* | unmute:*)
        mapfile -t choices < <("$1" "${socket[@]}" clients --json 2>/dev/null | sed -n 's/^    "name": "\(.*\)",$/\1/p') ;;
    esac
    # Names come from other programs, so they are quoted to keep the shell from expanding them.
    COMPREPLY=()
    for i in "${choices[@]}"; do
        [[ $i != "$word"* ]] || COMPREPLY+=("$(printf %q "$i")")
    done
}

complete -o default -F _foleyctl foleyctl
