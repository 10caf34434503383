// Each script only hands the line to `mesosctl __complete`, so one that has been saved stays right after an upgrade.

const BASH = `# Completion of mesosctl for bash. In ~/.bashrc: eval "$(mesosctl completion bash)"
_mesosctl() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r word; do COMPREPLY+=("$word"); done
  } < <(mesosctl __complete -- bash "\${COMP_LINE:0:COMP_POINT}" "$2" 2> /dev/null < /dev/null)
  # With no words, bash offers files unless it is told otherwise. Before version 4 it cannot be told.
  case $kind in
    files) ;;
    directories) compopt +o default -o dirnames 2> /dev/null ;;
    *) compopt +o default 2> /dev/null ;;
  esac
  return 0
}
complete -o default -F _mesosctl mesosctl
`;

const ZSH = `#compdef mesosctl
# Completion of mesosctl for zsh. In ~/.zshrc, after compinit: eval "$(mesosctl completion zsh)"
_mesosctl() {
  local line
  local -a answer entries
  answer=("\${(@f)$(mesosctl __complete -- zsh "\${(j: :)words[1,CURRENT]}" 2> /dev/null < /dev/null)}")
  case $answer[1] in
    files) compset -P '--[^=]#='; _files ;;
    directories) compset -P '--[^=]#='; _files -/ ;;
    words)
      for line in "\${(@)answer[2,-1]}"; do
        line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
        entries+=("\${\${line%$'\\t'}/$'\\t'/:}")
      done
      _describe mesosctl entries
      ;;
  esac
}
if [[ $funcstack[1] == _mesosctl ]]; then _mesosctl "$@"; else compdef _mesosctl mesosctl; fi
`;

const FISH = `# Completion of mesosctl for fish: mesosctl completion fish > ~/.config/fish/completions/mesosctl.fish
function __mesosctl_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l answer (mesosctl __complete -- fish "$line" 2> /dev/null < /dev/null)
    set -l word (commandline --current-token --cut-at-cursor)
    set -l flag (string match --regex -- '^--[^=]*=' "$word")
    set -l path (string replace --regex -- '^--[^=]*=' '' "$word")
    switch "$answer[1]"
        case files
            printf '%s\\n' "$flag"(__fish_complete_path "$path")
        case directories
            printf '%s\\n' "$flag"(__fish_complete_directories "$path")
        case words
            set --erase answer[1]
            string join -- \\n $answer
    end
end
complete --command mesosctl --no-files --arguments '(__mesosctl_complete)'
`;

export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH };

export type Shell = keyof typeof SCRIPTS;

export const SHELLS = Object.keys(SCRIPTS) as Shell[];
