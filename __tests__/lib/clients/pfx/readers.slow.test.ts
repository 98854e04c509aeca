import { testReaders } from './readers';

testReaders(1000, 600_000);
