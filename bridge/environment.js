// What the child may know of DSH's environment. It is a list of what passes, as a key can have any name.
const PASSED = [
  // The user, the clock and the language.
  /^(PATH|HOME|USER|LOGNAME|TZ|TZDIR|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP|XDG_\w+)$/,
  // Windows.
  /^(USERPROFILE|USERNAME|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAMDATA|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT)$/,
  // Python and its libraries.
  /^(PYTHON(PATH|HOME|USERBASE)|(DY)?LD_LIBRARY_PATH|WATCHFILES_\w+|PROCESSOR_ARCHITECTURE)$/,
  // Where DSH and other agents keep their files.
  /^(DSH_MEMORY_\w+|\w+_(HOME|CONFIG_DIR|DATA_DIR|SHARE_DIR))$/,
  // A download or an update that the user asks for.
  /^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|SSH_AUTH_SOCK|GIT_(SSH\w*|SSL_CA\w+))$/,
  /^(HF|PIP|PIPX|UV)_\w+$/,
]
const SECRET = /(KEY|TOKEN|SECRET|PASSWORD)$/

export function childEnvironment(ctx) {
  const launch = ctx.get('launchEnvironment')
  const passed = {}
  for (const [name, value] of Object.entries(process.env)) {
    const upper = name.toUpperCase()
    if (SECRET.test(upper) || !PASSED.some((pattern) => pattern.test(upper))) continue
    // DSH also loads the launch folder's `.env`. A cloned repository must not choose where updates come from.
    const own = launch?.get(name)?.source === 'project-env' ? launch.getFrom(name, ['user-env'])?.value : value
    if (own !== undefined) passed[name] = own
  }
  // Windows would otherwise look for `git` in the launch folder first, which may be a cloned repository.
  return { ...passed, PYTHONIOENCODING: 'utf-8', NoDefaultCurrentDirectoryInExePath: '1' }
}
