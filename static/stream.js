// A browser allows six connections to DSH for all its tabs, so the holder of a lock streams and relays to the rest.
const NAME = 'dsh-memory:events'

/** `hear` gets each `{topic, shelf, data}`, and the topics `online` and `offline`. Returns the function that stops. */
export function listen(hear) {
  const channel = new BroadcastChannel(NAME)
  const ended = new AbortController()
  let source, retry, release, state
  const tell = (changes) => {
    channel.postMessage(changes)
    changes.forEach(hear)
  }
  const connect = () => {
    source = new EventSource(new URL('../events', import.meta.url))
    source.onopen = () => tell([(state = { topic: 'online' })])
    source.onmessage = ({ data }) => tell(JSON.parse(data))
    source.onerror = () => {
      source.close()
      tell([(state = { topic: 'offline' })])
      retry = setTimeout(connect, 2000)
    }
  }
  channel.onmessage = ({ data }) => (data ? data.forEach(hear) : state && channel.postMessage([{ ...state, old: true }]))
  channel.postMessage(null)
  const lead = () => new Promise((resolve) => connect((release = resolve)))
  // Locks need a secure context, which DSH on a LAN address is not.
  ;(navigator.locks?.request(NAME, { signal: ended.signal }, lead) ?? lead()).catch(() => {})
  return () => {
    clearTimeout(retry)
    source?.close()
    channel.close()
    ended.abort()
    release?.()
  }
}
