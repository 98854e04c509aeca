import { awx, failure, launch, local, NAME, remove, start, sync, useAwx } from './support';

useAwx();

test('gives up on a running job, names it, and leaves it its credentials', async () => {
  await sync();
  await launch();
  process.env.HOPLAB_API_TIMEOUT = '0.2';
  expect(await failure(remove())).toMatch(/in use by job 1\.\n.*cancel it/);
  expect(await local.objects()).toHaveLength(4);
});

test('waits for a job, its events and the slow deletion', async () => {
  let time = 1;
  await start({ eventsMs: 250, deletionMs: 250, now: () => time });
  await sync();
  await launch();
  // The clock moves only after AWX has objected, so the removal meets each of the three obstacles.
  const [call, statuses] = [awx.call.bind(awx), []];
  jest.spyOn(awx, 'call').mockImplementation(async (method, ...rest) => {
    const answer = await call(method, ...rest);
    if (method === 'DELETE') statuses.push(answer.status);
    if (answer.status === 409) await local.api('DELETE', '/sandbox/jobs/1/');
    if (answer.status === 403) time += 250;
    return answer;
  });
  await remove((line) => line.includes('pending deletion') && (time += 250));
  expect(statuses).toEqual([409, 403, 202, 204, 204, 204]);
  expect(await local.objects()).toEqual([]);
});

test('gives up on a deletion that never ends, also one begun earlier', async () => {
  await start({ now: () => 1 });
  await sync();
  await local.api('DELETE', `inventories/${await local.idOf('inventories', NAME)}/`);
  process.env.HOPLAB_API_TIMEOUT = '0.2';
  expect(await failure(remove())).toMatch(/did not finish deleting the inventory/);
});

test('does not wait on a 403 that is not about a job, and takes a 404 as done', async () => {
  await sync();
  local.server.failNext({ method: 'DELETE', path: '/', status: 403, body: { detail: 'No permission.' } });
  expect(await failure(remove())).toMatch(/refused to delete.*No permission[^]*write scope/);
  local.server.failNext({ method: 'DELETE', path: '/', status: 404, afterEffect: true });
  await remove();
  expect(await local.objects()).toEqual([]);
});
