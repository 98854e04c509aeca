import { uniq } from 'es-toolkit';
import type { Finding } from '../../lab/findings';

/** The checks of one place, under way. */
export interface PendingPlace {
  /** The tenant, or what is shared. */
  readonly section: string;
  readonly findings: Promise<Finding[]>;
}

/** Shows a line per section on stderr that changes as its checks end. */
export async function showProgress(places: readonly PendingPlace[]): Promise<void> {
  const { Listr, ListrLogger, ProcessOutput } = await import('listr2');
  const tasks = uniq(places.map(({ section }) => section)).map((section) => ({
    title: section,
    task: async (_context: unknown, task: { title: string }): Promise<void> => {
      const own = places.filter((place) => place.section === section);
      let done = 0;
      const results = await Promise.all(
        own.map(({ findings }) =>
          findings.finally(() => (task.title = `${section} (${(done += 1)}/${own.length})`)),
        ),
      );
      const bad = results.flat().filter(({ status }) => status !== 'passed');
      if (bad.length > 0) throw new Error(`${section}: ${bad.length} not passed`);
    },
  }));
  const logger = new ListrLogger({ processOutput: new ProcessOutput(process.stderr, process.stderr) });
  await new Listr(tasks, {
    concurrent: true,
    exitOnError: false,
    forceTTY: true,
    rendererOptions: { logger },
  }).run();
}
