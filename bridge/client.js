// The half of the bridge that runs in DSH Web: a sidebar row, a tab beside the chat and a settings section, each an
// iframe on the child's pages. A throw from `apply` would replace all of DSH Web with an error page.
window.__ModuleLoader__.load({
  id: 'dsh-auto-memory-bridge',
  factory(require) {
    const { createElement: h, useEffect, useRef, useState, useSyncExternalStore } = require('react')

    const ID = 'memory'
    const TAB = 'dsh-auto-memory-bridge'
    // The installer puts the catalogues' strings here, so that the row has its name even while the child is down.
    const WORDS = {}
    const TOKENS = [
      ...`bg-base bg-layer-1 bg-layer-2 bg-module-platform interactive-bg-hover label-primary label-secondary
        label-tertiary label-primary-foreground border-l1 border-l2 border-l3 link button-primary-fill
        state-business-primary state-error-primary state-warn-primary state-success-primary markdown-code-block`
        .split(/\s+/)
        .map((name) => `--dsw-alias-${name}`),
      ...['font-family', 'font-s-14', 'font-xs-13', 'radius-sm', 'radius-md', 'radius-lg'].map((name) => `--dsw-${name}`),
      '--ds-font-family-code',
    ]

    const warn = (error) => console.warn('dsh-auto-memory:', error)

    function guarded(action) {
      return (...args) => {
        try {
          action(...args)
        } catch (error) {
          warn(error)
        }
      }
    }

    function tokens() {
      const style = getComputedStyle(document.body)
      return Object.fromEntries(TOKENS.map((name) => [name, style.getPropertyValue(name).trim()]).filter(([, value]) => value))
    }

    /** What the pages follow in DSH. `subscribe` hears of every change to it. */
    function watchHost(ctx) {
      const listeners = new Set()
      const changed = () => listeners.forEach((listener) => listener())
      ctx.on('locale/change', changed)
      // The new colours reach the document after the event.
      ctx.on('theme/change', () => requestAnimationFrame(changed))
      ctx.effect(() => ctx.sessions.list.subscribe(changed))
      const host = {
        marked: false,
        mark(on) {
          host.marked = Boolean(on)
          changed()
        },
        subscribe(listener) {
          listeners.add(listener)
          return () => listeners.delete(listener)
        },
        language: () => (ctx.locale.getLocale().active.startsWith('zh') ? 'zh' : 'en'),
        word: (key) => WORDS[host.language()][key],
        state(sessionId) {
          const { byId } = ctx.sessions.list.getSnapshot()
          const row = byId[sessionId] ?? Object.values(byId).find((session) => session.retainedBy?.mainView > 0)
          const theme = ctx.theme.getTheme().active.colorScheme
          return { session: row?.id ?? null, cwd: row?.cwd ?? null, lang: host.language(), theme }
        },
        async pickFolder() {
          try {
            return { path: (await ctx.get('uiWorkspace').pickDirectory()) ?? null }
          } catch {
            return { path: null, unavailable: true }
          }
        },
      }
      return host
    }

    function Frame({ host, view, page = '', sessionId, onEscape }) {
      const frame = useRef(null)
      const state = useSyncExternalStore(host.subscribe, () => JSON.stringify({ ...host.state(sessionId), tokens: tokens() }))
      // The address is set once. Later changes are posted, so that the page keeps what the user was typing.
      const [src] = useState(() => {
        const query = Object.entries({ ...host.state(sessionId), view }).filter(([, value]) => value)
        return `memory/${page}?${new URLSearchParams(query)}`
      })
      const post = (message) => frame.current?.contentWindow?.postMessage(message, location.origin)
      const tell = () => post({ type: 'dsh-memory:host', ...JSON.parse(state) })

      useEffect(tell, [state])
      useEffect(() => {
        const listen = async ({ origin, source, data }) => {
          if (origin !== location.origin || source !== frame.current?.contentWindow) return
          if (data?.type === 'dsh-memory:escape') onEscape?.()
          if (data?.type === 'dsh-memory:pick-folder') post({ type: 'dsh-memory:folder', ...(await host.pickFolder()) })
        }
        addEventListener('message', listen)
        return () => removeEventListener('message', listen)
      }, [onEscape])

      // The settings dialog's own buttons sit right above its section.
      const padding = view === 'settings' ? '12px 0 0' : 0
      const style = { display: 'block', flex: 1, width: '100%', height: '100%', boxSizing: 'border-box', padding, border: 0 }
      return h('iframe', { ref: frame, src, title: host.word('title'), 'data-dsh-memory': view, onLoad: tell, style })
    }

    function Icon({ size = 16, marked }) {
      const line = { fill: 'none', stroke: 'currentColor', strokeWidth: 1, strokeLinecap: 'round', strokeLinejoin: 'round' }
      const dot = { cx: 13, cy: 3, r: 3, fill: 'var(--dsw-alias-state-error-primary)', 'data-dsh-memory-mark': '' }
      return h(
        'svg',
        { width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true, style: { flex: 'none' } },
        h('rect', { ...line, x: 2.6, y: 1.6, width: 10.8, height: 12.8, rx: 2 }),
        h('path', { ...line, d: 'M5.6 1.6v5.6l1.7-1.3L9 7.2V1.6M5.6 11.2h4.8' }),
        marked && h('circle', dot),
      )
    }

    function fillSlots(ctx, host) {
      const label = () => host.word('title')
      const fill = (name, options, View) => ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }, View))
      const RowIcon = ({ size }) => h(Icon, { size, marked: useSyncExternalStore(host.subscribe, () => host.marked) })

      fill('sidebar.panellist', { id: ID, order: 20, label }, RowIcon)
      fill('main', { key: ID }, () => h(Frame, { host, view: 'main' }))
      fill('settings.section', { id: ID, order: 50, label }, ({ close }) =>
        h(Frame, { host, view: 'settings', page: 'settings', onEscape: close }),
      )
      ctx.inject(
        ['sidebarRightTabs', 'sidebarRight'],
        guarded((scope) => {
          const guide = [{ id: ID, order: 50, title: label, description: () => host.word('description'), icon: Icon }]
          scope.effect(() => scope.sidebarRightTabs.register({ id: TAB, kind: ID, title: label, guide }))
          fill('sidebar.right.pane.tab', { key: TAB }, ({ sessionId }) => h(Frame, { host, view: 'tab', sessionId }))
          // DSH keeps the title that a tab had when it was opened.
          fill('sidebar.right.pane.tab.title', { key: TAB }, () => [
            h(Icon, { key: 'icon' }),
            useSyncExternalStore(host.subscribe, label),
          ])
          const { Button, Tooltip } = require('@deepseek-ai/dsh-client-ui-primitives')
          const onClick = guarded(() => scope.sidebarRight.openTab(ID))
          fill('conversation.session.header.utilities', { id: ID, order: 20 }, () => {
            const said = useSyncExternalStore(host.subscribe, () => host.word('beside'))
            const style = { width: 28, padding: 0, flex: 'none', color: 'var(--dsw-alias-label-secondary)' }
            const button = h(Button, { size: 'sm', 'aria-label': said, style, onClick }, h(RowIcon, { size: 16 }))
            return h(Tooltip, { label: said, side: 'bottom', delayMs: 500 }, button)
          })
        }),
      )
    }

    /** Runs the child's own script in DSH's page, so that a reminder reaches a user whose panel is closed. */
    function startReminders(ctx, host) {
      const open = guarded(() => ctx.get('layout').selectPanel(ID))
      let stop
      let ended = false
      const load = async (attempt) => {
        // A browser remembers a failed import by its address.
        const address = new URL(`memory/static/host.js${attempt ? `?attempt=${attempt}` : ''}`, document.baseURI)
        const script = await import(address.href).catch(() => null)
        if (ended) return
        if (script) stop = script.start({ language: host.language, mark: host.mark, open })
        else setTimeout(() => ended || load(attempt + 1).catch(warn), Math.min(5000 * 2 ** attempt, 600_000))
      }
      load(0).catch(warn)
      return guarded(() => {
        ended = true
        stop?.()
      })
    }

    /** Slash commands are answered in DSH's process, which does not know the browser's language. */
    function shareLanguage(ctx, host) {
      const share = () => fetch(`memory/language?lang=${host.language()}`, { method: 'POST' }).catch(() => {})
      ctx.on('locale/change', () => void share())
      // A restarted DSH has forgotten it.
      ctx.on('connection/reset', () => void share())
      share()
    }

    /** DSH shows no command's reply in a session that has no message yet, so `/remember` would seem to do nothing. */
    async function showHiddenReply(ctx, sessionId, name, result) {
      if (!result?.text || !ctx.sessions.list.getSnapshot().byId[sessionId]?.blank) return
      const { commands } = await (await fetch('memory/api/manifest', { method: 'POST' })).json()
      if (!commands.some((command) => command.name === name)) return
      const { toast } = await import(new URL('memory/static/toast.js', document.baseURI).href)
      toast(result.text, { seconds: 8 })
    }

    const start = guarded((ctx) => {
      const host = watchHost(ctx)
      fillSlots(ctx, host)
      shareLanguage(ctx, host)
      ctx.on('command/executed', (...executed) => void showHiddenReply(ctx, ...executed).catch(warn))
      let stopReminders = ctx.effect(() => startReminders(ctx, host))
      ctx.on('locale/change', () => {
        stopReminders()
        stopReminders = ctx.effect(() => startReminders(ctx, host))
      })
    })
    // A service named in the plugin's own `inject` would take DSH Web down with it if a later DSH dropped it.
    return { apply: guarded((ctx) => ctx.inject(['slots', 'sessions', 'locale', 'theme'], start)) }
  },
})
