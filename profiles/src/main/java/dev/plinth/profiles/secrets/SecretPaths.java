package dev.plinth.profiles.secrets;

import java.util.List;
import java.util.stream.Stream;

/** Where people keep secrets. Entries are written as in a profile, with + for a space. */
public final class SecretPaths {
  /** Credentials, keyrings, browser data and histories. */
  public static final String HIDDEN =
      """
      ~/.ssh ~/.gnupg $GNUPGHOME ~/.netrc ~/_netrc $NETRC ~/.authinfo ~/.authinfo.gpg
      ~/.git-credentials ~/.git-credential-cache $XDG_CONFIG_HOME/git/credentials
      $XDG_CACHE_HOME/git/credential $XDG_CONFIG_HOME/gh $GH_CONFIG_DIR $XDG_CONFIG_HOME/hub
      $XDG_CONFIG_HOME/glab-cli $XDG_CONFIG_HOME/github-copilot ~/.subversion/auth
      $XDG_CACHE_HOME/gh $XDG_CONFIG_HOME/tea $XDG_CONFIG_HOME/graphite ~/.gist ~/.gitcookies
      ~/.cvspass ~/.arcrc ~/.putty $XDG_CONFIG_HOME/age ~/.minisign ~/.sigstore/cosign.key

      ~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE ~/.azure $AZURE_CONFIG_DIR
      $XDG_CONFIG_HOME/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS ~/.boto ~/.s3cfg ~/.oci
      ~/.kube $KUBECONFIG $DOCKER_CONFIG/config.json $XDG_CONFIG_HOME/containers/auth.json
      $XDG_RUNTIME_DIR/containers/auth.json $XDG_CONFIG_HOME/helm/registry $XDG_CONFIG_HOME/doctl
      ~/.terraform.d/credentials.tfrc.json ~/.terraformrc ~/.pulumi/credentials.json ~/.vault-token
      ~/.fly/config.yml $XDG_CONFIG_HOME/netlify $XDG_DATA_HOME/com.vercel.cli ~/.wrangler/config
      $XDG_CONFIG_HOME/.wrangler/config $XDG_CONFIG_HOME/configstore/firebase-tools.json
      $XDG_CONFIG_HOME/rclone $XDG_CONFIG_HOME/sops $XDG_CONFIG_HOME/op ~/.databrickscfg
      ~/.dockercfg $REGISTRY_AUTH_FILE $DOCKER_CONFIG/key.pem ~/.minikube/profiles ~/.talos
      $XDG_CONFIG_HOME/helm/repositories.yaml $XDG_CONFIG_HOME/argocd $XDG_CONFIG_HOME/hcloud
      $XDG_CONFIG_HOME/scw $XDG_CONFIG_HOME/linode-cli $XDG_CONFIG_HOME/openstack ~/.aliyun ~/.bluemix
      ~/.cf/config.json ~/.gsutil ~/.mc/config.json ~/.passwd-s3fs ~/.awsvault ~/.saml2aws ~/.okta
      ~/.cloudflared ~/.railway/config.json ~/.netlify/config.json ~/.supabase/access-token ~/.doppler
      ~/.infisical $XDG_CONFIG_HOME/stripe $XDG_CONFIG_HOME/ngrok ~/.ngrok2 ~/.sentryclirc ~/.tsh
      ~/.circleci/cli.yml ~/.travis/config.yml ~/.jfrog/jfrog-cli.conf.v6 ~/.expo/state.json ~/.sfdx
      $XDG_CONFIG_HOME/configstore/snyk.json ~/.twilio-cli ~/.chef ~/.vault_pass ~/.vault_pass.txt
      $ANSIBLE_VAULT_PASSWORD_FILE $SOPS_AGE_KEY_FILE $AZURE_FEDERATED_TOKEN_FILE ~/.ansible/galaxy_token
      /run/secrets /var/run/secrets

      ~/.pypirc $XDG_CONFIG_HOME/pypoetry/auth.toml $XDG_DATA_HOME/uv/credentials
      $CARGO_HOME/credentials $CARGO_HOME/credentials.toml ~/.gem/credentials
      $XDG_DATA_HOME/gem/credentials ~/.m2/settings-security.xml ~/.composer/auth.json
      $XDG_CONFIG_HOME/composer/auth.json ~/.ivy2/.credentials ~/.sbt/.credentials
      $XDG_CACHE_HOME/huggingface/token $XDG_CACHE_HOME/huggingface/stored_tokens ~/.kaggle
      ~/.pgpass $PGPASSFILE ~/.my.cnf ~/.mylogin.cnf ~/.pg_service.conf ~/.postgresql/postgresql.key
      ~/.dbt/profiles.yml ~/.snowsql/config ~/.snowflake ~/.mongodb/mongosh ~/.cassandra/credentials
      $XDG_DATA_HOME/DBeaverData ~/.huggingface/token $HF_HOME/token $HF_TOKEN_PATH ~/.modal.toml
      ~/.hex/hex.config ~/.pub-cache/credentials.json $XDG_CONFIG_HOME/dart/pub-credentials.json
      ~/.lein/credentials.clj.gpg ~/.m2/settings-security4.xml $COMPOSER_HOME/auth.json ~/.pause
      ~/.msmtprc ~/.fetchmailrc ~/.mbsyncrc ~/.smbcredentials $XDG_CONFIG_HOME/filezilla ~/.secrets

      $CLAUDE_CONFIG_DIR/.credentials.json ~/.claude.json $CLAUDE_CONFIG_DIR/.claude.json
      $CODEX_HOME/auth.json ~/.gemini/oauth_creds.json ~/.gemini/.env $XDG_DATA_HOME/opencode/auth.json
      $CLAUDE_CONFIG_DIR/backups $CLAUDE_CONFIG_DIR/shell-snapshots $CLAUDE_CONFIG_DIR/session-env
      $CLAUDE_CONFIG_DIR/file-history $CLAUDE_CONFIG_DIR/history.jsonl $CLAUDE_CONFIG_DIR/ide
      $CODEX_HOME/shell_snapshots $CODEX_HOME/history.jsonl $CODEX_HOME/.credentials.json
      $CODEX_HOME/.env ~/.gemini/mcp-oauth-tokens.json $XDG_DATA_HOME/opencode/mcp-auth.json
      $CLAUDE_CONFIG_DIR/plinth $CODEX_HOME/plinth ~/.gemini/plinth $GEMINI_CLI_HOME/.gemini/plinth
      $XDG_DATA_HOME/opencode/plinth
      $CLAUDE_CONFIG_DIR/debug $CLAUDE_CONFIG_DIR/paste-cache $CODEX_HOME/sessions $CODEX_HOME/log
      $CODEX_HOME/archived_sessions $CODEX_HOME/*.sqlite* $XDG_DATA_HOME/opencode/storage
      $XDG_DATA_HOME/opencode/log $XDG_DATA_HOME/opencode/opencode*.db*
      ~/.anthropic $XDG_CONFIG_HOME/anthropic ~/.openai $XDG_CONFIG_HOME/openai ~/.qwen/oauth_creds.json
      $XDG_CONFIG_HOME/goose/secrets.yaml $XDG_DATA_HOME/amp/secrets.json $XDG_CONFIG_HOME/cursor/auth.json
      ~/.copilot/config.json ~/.continue/.env ~/.mcp-auth $XDG_CONFIG_HOME/io.datasette.llm/keys.json
      $XDG_CONFIG_HOME/Code/User/globalStorage/state.vscdb ~/.ollama/id_ed25519
      $XDG_CONFIG_HOME/Cursor/User/globalStorage/state.vscdb

      ~/.password-store $PASSWORD_STORE_DIR $XDG_DATA_HOME/keyrings $XDG_DATA_HOME/kwalletd
      $XDG_DATA_HOME/python_keyring ~/.pki ~/Library/Keychains $XDG_CONFIG_HOME/1Password
      $XDG_CONFIG_HOME/Bitwarden $XDG_CONFIG_HOME/Bitwarden+CLI ~/.op ~/.lpass
      $XDG_DATA_HOME/gopass $XDG_CONFIG_HOME/keepassxc ~/.gnome2/keyrings ~/.electrum
      ~/.ethereum/keystore ~/.bitcoin/wallets ~/.foundry/keystores $XDG_CONFIG_HOME/solana/id.json
      $XDG_CONFIG_HOME/Slack $XDG_CONFIG_HOME/discord $XDG_CONFIG_HOME/Signal
      $APPDATA/Microsoft/Credentials $LOCALAPPDATA/Microsoft/Credentials $APPDATA/Microsoft/Protect
      $APPDATA/GitHub+CLI $APPDATA/gcloud $APPDATA/gnupg $APPDATA/sops

      ~/Library/Application+Support/sops ~/Library/Application+Support/com.vercel.cli
      ~/Library/Application+Support/pypoetry/auth.toml ~/Library/Preferences/pypoetry/auth.toml
      ~/Library/Preferences/helm/registry ~/Library/Preferences/helm/repositories.yaml
      ~/Library/Preferences/netlify ~/Library/Preferences/.wrangler/config
      ~/Library/Application+Support/doctl ~/Library/Application+Support/ngrok
      ~/Library/Application+Support/glab-cli ~/Library/Application+Support/tea
      ~/Library/Application+Support/dart/pub-credentials.json ~/Library/DBeaverData
      ~/Library/Application+Support/io.datasette.llm/keys.json
      ~/Library/Application+Support/Code/User/globalStorage/state.vscdb
      ~/Library/Application+Support/Cursor/User/globalStorage/state.vscdb
      ~/Library/Application+Support/Bitwarden ~/Library/Application+Support/Bitwarden+CLI
      ~/Library/Application+Support/Slack ~/Library/Application+Support/discord
      ~/Library/Application+Support/Signal ~/Library/Application+Support/Arc
      ~/Library/Application+Support/Vivaldi ~/Library/Application+Support/nushell/history.txt
      ~/Library/Thunderbird

      ~/.mozilla $XDG_CONFIG_HOME/mozilla ~/.thunderbird ~/snap/firefox ~/snap/chromium ~/.var/app
      $XDG_CONFIG_HOME/google-chrome $XDG_CONFIG_HOME/chromium $XDG_CONFIG_HOME/BraveSoftware
      $XDG_CONFIG_HOME/microsoft-edge $XDG_CONFIG_HOME/vivaldi $XDG_CONFIG_HOME/opera
      ~/Library/Safari ~/Library/Cookies ~/Library/Application+Support/Firefox
      ~/Library/Application+Support/Google/Chrome ~/Library/Application+Support/Chromium
      ~/Library/Application+Support/BraveSoftware ~/Library/Application+Support/Microsoft+Edge
      $APPDATA/Mozilla $LOCALAPPDATA/Google/Chrome/User+Data $LOCALAPPDATA/Microsoft/Edge/User+Data

      $HISTFILE ~/.bash_history ~/.sh_history ~/.history $ZDOTDIR/.zsh_history ~/.zhistory ~/.histfile
      ~/.zsh_sessions $XDG_DATA_HOME/fish/fish_history $XDG_DATA_HOME/atuin
      $XDG_CONFIG_HOME/nushell/history.txt $XDG_CONFIG_HOME/nushell/history.sqlite3
      $XDG_DATA_HOME/powershell/PSReadLine $APPDATA/Microsoft/Windows/PowerShell/PSReadLine
      ~/.python_history ~/.node_repl_history ~/.psql_history ~/.mysql_history ~/.sqlite_history
      ~/.rediscli_history ~/.irb_history ~/.mariadb_history ~/.dbshell ~/.bash_sessions
      """;

  /** Files that tools need for their settings, and that may also hold tokens. */
  public static final String MIXED =
      """
      ~/.npmrc $npm_config_userconfig $NPM_CONFIG_USERCONFIG $XDG_CONFIG_HOME/pnpm/rc
      ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml ~/.m2/settings.xml $GRADLE_USER_HOME/gradle.properties
      $PIP_CONFIG_FILE $XDG_CONFIG_HOME/pip/pip.conf ~/.pip/pip.conf /etc/pip.conf
      ~/Library/Application+Support/pip/pip.conf $APPDATA/pip/pip.ini
      $UV_CONFIG_FILE $XDG_CONFIG_HOME/uv/uv.toml ~/.condarc
      $CARGO_HOME/config.toml $CARGO_HOME/config $GOENV $XDG_CONFIG_HOME/go/env
      ~/.gemrc ~/.bundle/config ~/.nuget/NuGet/NuGet.Config ~/.hgrc
      ~/.curlrc $CURL_HOME/.curlrc $XDG_CONFIG_HOME/curlrc ~/.wgetrc $WGETRC $BUNDLE_USER_CONFIG
      $XDG_CONFIG_HOME/NuGet/NuGet.Config $XDG_CONFIG_HOME/pdm/config.toml $XDG_CONFIG_HOME/.bunfig.toml
      $XDG_CONFIG_HOME/hg/hgrc ~/.mavenrc ~/.Renviron ~/.wakatime.cfg

      $CLAUDE_CONFIG_DIR/settings.json $CLAUDE_CONFIG_DIR/settings.local.json
      $CODEX_HOME/config.toml ~/.gemini/settings.json ~/.qwen/settings.json ~/.mcp.json
      $XDG_CONFIG_HOME/opencode/opencode.json $XDG_CONFIG_HOME/opencode/opencode.jsonc $OPENCODE_CONFIG
      ~/.cursor/mcp.json ~/.codeium/windsurf/mcp_config.json ~/.copilot/mcp-config.json ~/.aider.conf.yml
      ~/.continue/config.json ~/.continue/config.yaml ~/.kiro/settings/mcp.json
      $XDG_CONFIG_HOME/goose/config.yaml $XDG_CONFIG_HOME/crush/crush.json $XDG_CONFIG_HOME/amp/settings.json
      $XDG_CONFIG_HOME/zed/settings.json $XDG_CONFIG_HOME/Code/User/settings.json
      $XDG_CONFIG_HOME/Code/User/mcp.json $XDG_CONFIG_HOME/Claude/claude_desktop_config.json
      ~/Library/Application+Support/Claude/claude_desktop_config.json ~/Library/Preferences/pnpm/rc
      ~/Library/Application+Support/go/env ~/Library/Application+Support/pdm/config.toml
      ~/Library/Application+Support/Code/User/settings.json
      ~/Library/Application+Support/Code/User/mcp.json $APPDATA/Claude/claude_desktop_config.json
      $APPDATA/Code/User/settings.json $APPDATA/Code/User/mcp.json $APPDATA/NuGet/NuGet.Config
      """;

  /** The same kind, relative to a project's folder. */
  static final String IN_PROJECT =
      """
      .claude/settings.json .claude/settings.local.json .mcp.json .cursor/mcp.json .vscode/mcp.json
      .vs/mcp.json .codex/config.toml .gemini/settings.json .qwen/settings.json .roo/mcp.json
      .kiro/settings/mcp.json opencode.json opencode.jsonc .opencode/opencode.json .crush.json
      .aider.conf.yml
      """;

  /** Files that shells run or take variables from. */
  static final String STARTUP =
      """
      ~/.profile $ENV ~/.shrc ~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_aliases $BASH_ENV
      ~/.bashrc.d/* ~/.profile.d/* $ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zshrc $ZDOTDIR/.zlogin
      $ZDOTDIR/.zshrc.d/* $XDG_CONFIG_HOME/zsh/.zshrc $XDG_CONFIG_HOME/zsh/*.zsh ~/.oh-my-zsh/custom/*.zsh
      ~/.zshrc.local ~/.bashrc.local ~/.kshrc ~/.mkshrc ~/.cshrc ~/.tcshrc ~/.login ~/.xprofile
      ~/.xsessionrc ~/.pam_environment ~/.exports ~/.extra $XDG_CONFIG_HOME/environment.d/*.conf
      $XDG_CONFIG_HOME/fish/config.fish $XDG_CONFIG_HOME/fish/conf.d/*.fish
      $XDG_CONFIG_HOME/fish/fish_variables $XDG_CONFIG_HOME/nushell/*.nu $XDG_CONFIG_HOME/powershell/*.ps1
      ~/.env ~/.envrc ~/.bash_logout $ZDOTDIR/.zlogout ~/.logout /etc/environment
      """;

  private SecretPaths() {}

  static List<String> entries(String list) {
    return Stream.of(list.strip().split("\\s+")).map(entry -> entry.replace('+', ' ')).toList();
  }
}
