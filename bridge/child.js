// Keeps one Python child alive and talks to it.
import { spawn } from 'node:child_process'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { json } from 'node:stream/consumers'
import { encode } from './payload.js'
import { unlessAborted, within } from './wait.js'

const ARGUMENTS = ['-P', '-m', 'webui', 'serve', '--port', '0', '--no-open', '--child']
const READY = /^http:\/\/127\.0\.0\.1:(\d+)\/memory\/\?token=(\S+)$/
const RESTART_MS = [0, 500, 2000, 10_000, 60_000]
const STEADY_MS = 10_000
const NEVER_READY_MS = 120_000
const EXIT_MS = 1000
const FAULTS_KEPT = 10

/** The child answered, and said no. */
export class Refused extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

export class Child {
  /** Resolves with the first manifest. Later children are the same program, and a session's tools must not change. */
  manifest
  firstFailure
  /** Called whenever a child has become ready. */
  onReady = () => {}

  #options
  #environment
  #handshake
  #gotManifest
  #failed
  #run
  #restart
  #failures = 0
  #faults = new Set()
  #stopped = false

  constructor(options, environment, handshake) {
    this.#options = options
    this.#environment = environment
    this.#handshake = handshake
    this.manifest = new Promise((resolve) => (this.#gotManifest = resolve))
    this.firstFailure = new Promise((resolve) => (this.#failed = resolve))
  }

  start() {
    const run = { started: Date.now(), ready: Promise.withResolvers(), ended: Promise.withResolvers(), stderr: '' }
    run.ready.promise.catch(() => {})
    run.neverReady = setTimeout(() => this.#kill(run, 'never became ready'), NEVER_READY_MS).unref()
    this.#run = run
    try {
      this.#spawn(run)
    } catch (error) {
      this.#end(run, `could not be started: ${error.message}`)
    }
  }

  async stop() {
    this.#stopped = true
    clearTimeout(this.#restart)
    const run = this.#run
    run.process?.stdin.end()
    await within(EXIT_MS, run.ended.promise)
    run.process?.kill('SIGKILL')
    await within(EXIT_MS, run.ended.promise)
  }

  /** Opens a request, after waiting for a child that is starting. Between restarts it rejects at once. */
  async open({ method, path, headers, signal }) {
    const run = this.#run
    const { port, token } = await unlessAborted(signal, run.ready.promise)
    if (run.fault) throw run.fault
    const host = `127.0.0.1:${port}`
    // With `Connection: close` the server may hang up on an early refusal before its reply has been read.
    const own = { host, authorization: `Bearer ${token}`, connection: 'keep-alive' }
    return request({ host: '127.0.0.1', port, method, path, signal, agent: false, headers: { ...headers, ...own } })
  }

  async post(route, body, signal) {
    const watch = setInterval(() => this.check(), this.#options.frozenMs / 2).unref()
    try {
      return await this.#post(route, body, signal)
    } finally {
      clearInterval(watch)
    }
  }

  /** Replaces the child if it is frozen. One that is only busy still answers this, and is left to its work. */
  check() {
    const run = this.#run
    if (!run.serving || run.checking) return
    run.checking = true
    const signal = AbortSignal.timeout(this.#options.frozenMs)
    // A broken connection means that it is ending by itself, and its exit will tell why.
    this.#post('manifest', {}, signal)
      .catch((error) => error instanceof Refused || this.#kill(run, signal.aborted ? 'stopped answering' : undefined))
      .finally(() => (run.checking = false))
  }

  /** Shows a fault on DSH's console now, and in the memory status once a child can take it. */
  report(message) {
    if (this.#stopped || this.#faults.has(message) || this.#faults.size >= FAULTS_KEPT) return
    process.stderr.write(`dsh-auto-memory: ${message}\n`)
    this.#faults.add(message)
    if (this.#run.serving) this.#sendFault(message)
  }

  /** Registers something under a name. A name that is taken is a fault, and costs only that one tool or command. */
  claim(name, register) {
    try {
      return register()
    } catch (error) {
      this.report(`DSH refused ${name}; another plugin may have that name. ${error.message}`)
    }
  }

  #sendFault(message) {
    this.post('fault', { message }).then(
      () => this.#faults.delete(message),
      () => {},
    )
  }

  async #post(route, body, signal) {
    const data = encode(body)
    const headers = { 'content-type': 'application/json', 'content-length': data.length }
    const outgoing = await this.open({ method: 'POST', path: `/memory/api/${route}`, headers, signal })
    const response = await new Promise((resolve, reject) => outgoing.on('response', resolve).on('error', reject).end(data))
    if (response.statusCode === 200) return json(response)
    const refusal = await json(response).catch(() => null)
    throw new Refused(response.statusCode, refusal?.error ?? `The memory process answered ${response.statusCode}.`)
  }

  #spawn(run) {
    // In a process group of its own, Ctrl+C reaches only DSH, which then has a child to hand its last turn to.
    const options = { env: this.#environment, detached: process.platform !== 'win32', windowsHide: true }
    const child = spawn(this.#options.python, ARGUMENTS, options)
    child.on('error', (error) => this.#end(run, `could not be started: ${error.message}`))
    child.on('close', (code, signal) => this.#end(run, run.killedFor ?? `ended with ${signal ?? `exit code ${code}`}`))
    // `close` waits for the pipes, which a process that the child started may hold open.
    child.on('exit', () => setTimeout(() => child.stdio.forEach((pipe) => pipe.destroy()), 100).unref())
    child.stdin.on('error', () => {})
    run.process = child
    // The pipe stays open: the child exits at its end, which comes even when DSH is killed outright.
    child.stdin.write(`${JSON.stringify(this.#handshake)}\n`)
    child.stderr.setEncoding('utf8').on('data', (text) => {
      run.stderr = (run.stderr + text).slice(-2000)
      if (run.serving) process.stderr.write(text)
    })
    createInterface({ input: child.stdout }).on('line', (line) => {
      const [, port, token] = READY.exec(line.trim()) ?? []
      if (!port) return
      run.ready.resolve({ port, token })
      this.#greet(run).catch((error) => this.#kill(run, `gave no manifest: ${error.message}`))
    })
  }

  async #greet(run) {
    this.#gotManifest(await this.#post('manifest', {}))
    clearTimeout(run.neverReady)
    run.serving = true
    run.stderr = ''
    for (const message of this.#faults) this.#sendFault(message)
    this.onReady()
  }

  #kill(run, reason) {
    run.killedFor ??= reason
    run.process?.kill('SIGKILL')
  }

  #end(run, reason) {
    if (run.fault) return
    const lastWords = run.serving ? '' : run.stderr.trim().split('\n').at(-1)
    run.fault = new Error(`The memory process ${reason}. ${lastWords}`.trim())
    run.serving = false
    clearTimeout(run.neverReady)
    run.ready.reject(run.fault)
    run.ended.resolve()
    this.#failed()
    if (this.#stopped) return
    this.report(run.fault.message)
    if (Date.now() - run.started > STEADY_MS) this.#failures = 0
    const pause = RESTART_MS[Math.min(this.#failures++, RESTART_MS.length - 1)]
    if (pause) this.#restart = setTimeout(() => this.start(), pause).unref()
    else this.start()
  }
}
