// For `node --require`. At exit, prints the folder of each copy of CDKTF's core that the process has loaded.
process.on('exit', () => {
  const folders = Object.keys(require.cache).map(
    (path) => /^.*\/node_modules\/cdkt[fn](?=\/lib\/)/.exec(path)?.[0],
  );
  console.log(JSON.stringify([...new Set(folders)].filter(Boolean)));
});
