// A slice of a long coil round a rod, in mm: the rod, a gap, the winding, and the air outside it.
// The examples' solenoid.msh.gz is from Gmsh 4.15.2, in this folder:
//   gmsh -3 solenoid.geo -o solenoid.msh && gzip -9nf solenoid.msh
SetFactory("OpenCASCADE");
DefineConstant[size = 3];  // the longest edge aimed at in the rod

radii[] = {20, 28, 36, 48};
For k In {0:3}
  Cylinder(k + 1) = {0, 0, 0, 0, 0, 9, radii[k]};
EndFor
BooleanFragments{ Volume{1:4}; Delete; }{}
Physical Volume(1) = Volume{:};

Field[1] = MathEval;
Field[1].F = Sprintf("%g * Max(1, (x * x + y * y) / 400)", size);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MshFileVersion = 2.2;
