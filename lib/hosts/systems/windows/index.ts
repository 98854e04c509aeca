export { configureWindows, type WindowsSpec } from './configure';
export { windows } from './system';
export { type WindowsBootKeys, windowsUserData } from './user-data';
