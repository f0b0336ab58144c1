package dev.plinth.profiles.secrets;

/** Where people keep secrets. Entries are written as in a profile, with + for a space. */
public final class SecretPaths {
  /** Credentials, keyrings, browser data and histories. */
  public static final String HIDDEN =
      """
      ~/.ssh ~/.gnupg $GNUPGHOME ~/.netrc ~/_netrc $NETRC ~/.authinfo ~/.authinfo.gpg
      ~/.git-credentials ~/.git-credential-cache $XDG_CONFIG_HOME/git/credentials
      $XDG_CACHE_HOME/git/credential $XDG_CONFIG_HOME/gh $GH_CONFIG_DIR $XDG_CONFIG_HOME/hub
      $XDG_CONFIG_HOME/glab-cli $XDG_CONFIG_HOME/github-copilot ~/.subversion/auth

      ~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE ~/.azure $AZURE_CONFIG_DIR
      $XDG_CONFIG_HOME/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS ~/.boto ~/.s3cfg ~/.oci
      ~/.kube $KUBECONFIG $DOCKER_CONFIG/config.json $XDG_CONFIG_HOME/containers/auth.json
      $XDG_RUNTIME_DIR/containers/auth.json $XDG_CONFIG_HOME/helm/registry $XDG_CONFIG_HOME/doctl
      ~/.terraform.d/credentials.tfrc.json ~/.terraformrc ~/.pulumi/credentials.json ~/.vault-token
      ~/.fly/config.yml $XDG_CONFIG_HOME/netlify $XDG_DATA_HOME/com.vercel.cli ~/.wrangler/config
      $XDG_CONFIG_HOME/.wrangler/config $XDG_CONFIG_HOME/configstore/firebase-tools.json
      $XDG_CONFIG_HOME/rclone $XDG_CONFIG_HOME/sops $XDG_CONFIG_HOME/op ~/.databrickscfg
      /run/secrets /var/run/secrets

      ~/.pypirc $XDG_CONFIG_HOME/pypoetry/auth.toml $XDG_DATA_HOME/uv/credentials
      $CARGO_HOME/credentials $CARGO_HOME/credentials.toml ~/.gem/credentials
      $XDG_DATA_HOME/gem/credentials ~/.m2/settings-security.xml ~/.composer/auth.json
      $XDG_CONFIG_HOME/composer/auth.json ~/.ivy2/.credentials ~/.sbt/.credentials
      $XDG_CACHE_HOME/huggingface/token $XDG_CACHE_HOME/huggingface/stored_tokens ~/.kaggle
      ~/.pgpass $PGPASSFILE ~/.my.cnf ~/.mylogin.cnf

      $CLAUDE_CONFIG_DIR/.credentials.json ~/.claude.json $CLAUDE_CONFIG_DIR/.claude.json
      $CODEX_HOME/auth.json ~/.gemini/oauth_creds.json ~/.gemini/.env $XDG_DATA_HOME/opencode/auth.json

      ~/.password-store $PASSWORD_STORE_DIR $XDG_DATA_HOME/keyrings $XDG_DATA_HOME/kwalletd
      $XDG_DATA_HOME/python_keyring ~/.pki ~/Library/Keychains $XDG_CONFIG_HOME/1Password
      $XDG_CONFIG_HOME/Bitwarden $XDG_CONFIG_HOME/Bitwarden+CLI
      $APPDATA/Microsoft/Credentials $LOCALAPPDATA/Microsoft/Credentials $APPDATA/Microsoft/Protect
      $APPDATA/GitHub+CLI $APPDATA/gcloud $APPDATA/gnupg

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
      ~/.rediscli_history ~/.irb_history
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
      """;

  private SecretPaths() {}
}
