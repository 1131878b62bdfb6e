// The SDK sends `/name` as plain text, so this runs the command named in a file when a test asks for it.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'

export const inject = ['commands']

export function apply(ctx, { folder }) {
  const agents = new Map()
  ctx.on('agent/created', ({ agent }) => void agents.set(agent.session.id, agent))
  const timer = setInterval(async () => {
    if (!existsSync(`${folder}/asked`)) return
    const { session, line } = JSON.parse(readFileSync(`${folder}/asked`, 'utf8'))
    rmSync(`${folder}/asked`)
    const done = await ctx.commands.execute(agents.get(session), line, [], new AbortController().signal).catch(String)
    writeFileSync(`${folder}/draft`, JSON.stringify(done?.result ?? done ?? null))
    renameSync(`${folder}/draft`, `${folder}/answered`)
  }, 20)
  ctx.effect(() => () => clearInterval(timer))
}
