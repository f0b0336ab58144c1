package dev.plinth.profiles.floor;

import dev.plinth.profiles.paths.PathTemplates;
import java.util.List;

/** The built-in entries of the floor, written as {@link PathTemplates} reads them. */
public final class FloorLists {
  public static final List<String> VCS_NAMES = PathTemplates.words(".git .hg .svn .jj .bzr .sl");

  /** Plinth's own, in home and at the workspace root. */
  static final List<String> NESTS = PathTemplates.words(".plinth .ari");

  static final List<String> AGENTS_ELSEWHERE =
      PathTemplates.words(
          """
          $CLAUDE_CONFIG_DIR $CODEX_HOME $GEMINI_CLI_HOME/.gemini $OPENCODE_CONFIG
          $OPENCODE_CONFIG_DIR $XDG_CONFIG_HOME/opencode $XDG_CONFIG_HOME/claude
          $XDG_CONFIG_HOME/goose $XDG_CONFIG_HOME/amp $XDG_CONFIG_HOME/crush
          $XDG_CACHE_HOME/opencode $XDG_DATA_HOME/opencode
          $XDG_CONFIG_HOME/Code/User/tasks.json $XDG_CONFIG_HOME/Code/User/mcp.json
          ~/Library/Application+Support/Code/User/tasks.json $APPDATA/Code/User/tasks.json
          ~/Library/Application+Support/Code/User/mcp.json $APPDATA/Code/User/mcp.json
          /etc/claude-code /etc/codex /etc/gemini-cli
          """);

  /** Settings that name programs, and lie in a cache that commands may write. */
  static final List<String> IN_CACHES =
      PathTemplates.words("$CCACHE_DIR/ccache.conf ~/.ccache/ccache.conf");

  static final List<String> POLICY =
      PathTemplates.words("/etc/plinth /Library/Application+Support/Plinth $ProgramData/Plinth");

  /** Folders within floor folders that dotfile managers fill with links. */
  static final List<String> LINK_FOLDERS =
      PathTemplates.words(
          "hooks info profiles conf.d functions completions agents commands skills plugins rules user");

  static final List<String> GIT_CONFIGS =
      PathTemplates.words(
          """
          ~/.gitconfig $XDG_CONFIG_HOME/git/config $GIT_CONFIG_GLOBAL $GIT_CONFIG_SYSTEM /etc/gitconfig
          """);

  static final List<String> VCS_SETTINGS =
      PathTemplates.words(
          """
          $XDG_CONFIG_HOME/git $GIT_TEMPLATE_DIR ~/.hgrc ~/mercurial.ini $XDG_CONFIG_HOME/hg $HGRCPATH
          ~/.jjconfig.toml $XDG_CONFIG_HOME/jj $XDG_CONFIG_HOME/sapling ~/.subversion/config
          """);

  static final List<String> STARTUP =
      PathTemplates.words(
          """
          ~/.profile $ENV ~/.shrc ~/.pam_environment ~/.xprofile ~/.xinitrc ~/.xsession ~/.xsessionrc
          ~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bash_completion
          ~/.bashrc.d ~/.profile.d $BASH_ENV $XDG_DATA_HOME/bash-completion
          $ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zshrc $ZDOTDIR/.zlogin $ZDOTDIR/.zlogout
          $ZDOTDIR/.zshenv.zwc $ZDOTDIR/.zprofile.zwc $ZDOTDIR/.zshrc.zwc $ZDOTDIR/.zlogin.zwc
          $ZDOTDIR/.zlogout.zwc $ZDOTDIR/.zshrc.d $XDG_CONFIG_HOME/zsh ~/.oh-my-zsh
          $XDG_CONFIG_HOME/fish $XDG_DATA_HOME/fish/vendor_conf.d $XDG_DATA_HOME/fish/vendor_functions.d
          ~/.kshrc ~/.mkshrc ~/.cshrc ~/.tcshrc ~/.login ~/.logout ~/.cshdirs
          $XDG_CONFIG_HOME/nushell $XDG_DATA_HOME/nushell/vendor ~/Library/Application+Support/nushell
          $APPDATA/nushell $XDG_CONFIG_HOME/powershell $XDG_DATA_HOME/powershell/Modules
          ~/Documents/PowerShell ~/Documents/WindowsPowerShell
          $OneDrive/Documents/PowerShell $OneDrive/Documents/WindowsPowerShell
          $APPDATA/Microsoft/Windows/Start+Menu/Programs/Startup
          $XDG_CONFIG_HOME/environment.d $XDG_CONFIG_HOME/autostart $XDG_CONFIG_HOME/plasma-workspace
          $XDG_CONFIG_HOME/systemd $XDG_DATA_HOME/systemd $XDG_RUNTIME_DIR/systemd
          ~/Library/LaunchAgents
          """);

  /** Files that agents take their instructions from. Bare names count at any depth. */
  public static final List<String> INSTRUCTIONS =
      PathTemplates.words(
          """
          AGENTS.md AGENTS.override.md AGENT.md CLAUDE.md CLAUDE.local.md PLATONIC.md GEMINI.md QWEN.md
          ARI.md .cursorrules .windsurfrules .clinerules .github/copilot-instructions.md
          """);

  private FloorLists() {}
}
